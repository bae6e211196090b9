"""The first answer of a Python tool that was just installed from its archive, with no cache and no state."""

import contextlib
import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

from driver import SMALL, Call, first_result
from interpreters import ASK_PANEL, NATIVE_PYTHON, SUMMARISE, copied
from table import compare

from host import HOST

ROUNDS, COMPILING_ROUNDS = 20, 3


def first_start() -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder, contextlib.chdir(folder):
        library = {"PYTHONPATH": str(copied("guest-sdk/python"))}
        script = copied("tests/bench/script") / "main.py"
        programs = [
            ("Python script", script, SMALL, {}),
            ("Python with the SDK", copied("examples/summariser") / "main.py", SUMMARISE, library),
            ("Python with threads", copied("examples/plain-python") / "panel.py", ASK_PANEL, {}),
        ]
        for name, source, call, variables in programs:
            run("build", source.parent, "--entry", source.name)
            measure(f"{name}, first result after an install", source, install(source.parent), call, variables)

        bare = install(script.parent, "--no-compile")
        measure("Python script, the same from `pack --no-compile`", script, bare, SMALL, {}, COMPILING_ROUNDS)
        sign(script.parent)
        measure("Python script, the same with `[trust]`", script, install(script.parent), SMALL, {})


def measure(work: str, source: Path, host: Path, call: Call, variables: dict[str, str], rounds: int = ROUNDS) -> None:
    def native() -> list[float]:
        return [first_result([NATIVE_PYTHON, source], call, env=os.environ | {"PYTHONPATH": ""} | variables)]

    def installed() -> list[float]:
        with tempfile.TemporaryDirectory(dir=".") as empty:
            folders = {"EXECUTA_WASM_CACHE_DIR": f"{empty}/cache", "EXECUTA_WASM_STATE_DIR": f"{empty}/state"}
            return [first_result([host], call, env=os.environ | folders)]

    compare(work, installed, native, rounds, "native spawn")


def install(project: Path, *options: str) -> Path:
    """Packs the project, unpacks its archive as the Agent does, and gives the entrypoint."""
    folder = Path(tempfile.mkdtemp(dir=".")).resolve()
    with tarfile.open(run("pack", project, *options)) as archive:
        archive.extractall(folder, filter="data")
    return folder / str(json.loads((folder / "manifest.json").read_text())["runtime"]["binary"]["entrypoint"])


def sign(project: Path) -> None:
    key = run("keygen", "key", "--no-password")
    run("sign", *project.glob("*.wasm"), "--key", "key")
    with (project / "executa-wasm.toml").open("a") as config:
        config.write(f"\n[trust]\nkeys = ['{key}']\n")


def run(*arguments: str | Path) -> str:
    return subprocess.check_output([HOST, *arguments], stderr=subprocess.DEVNULL, text=True).strip()
