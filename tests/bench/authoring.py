"""`dev` and `test`, on the projects that `new` writes, beside each language's own compile and start."""

import json
import os
import shutil
import subprocess
import time
from itertools import count
from pathlib import Path

from driver import Call, Command, Sampler, medians, spawns
from interpreters import NATIVE_PYTHON
from table import compare, row, shown

from host import HOST

GREET = Call.invoke("greet", {"name": "Ada"}, lambda data: data["message"].endswith("Ada!"))
CASES = 100
EDITS = 10
RUST_PROFILE = ["CARGO_PROFILE_RELEASE_LTO=true", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1"]
# For each language: its name for `new`, its source, its own compile for WASI, its native build, and its native start.
LANGUAGES: dict[str, tuple[str, str, Command, Command, Command]] = {
    "Rust": (
        "rust",
        "src/main.rs",
        ["env", *RUST_PROFILE, "cargo", "build", "--release", "--target", "wasm32-wasip1"],
        ["cargo", "build", "--release"],
        ["target/release/rust"],
    ),
    "Go": (
        "go",
        "main.go",
        ["env", "GOOS=wasip1", "GOARCH=wasm", "go", "build", "-ldflags=-s -w", "-o", "own.wasm"],
        ["go", "build", "-o", "native"],
        ["./native"],
    ),
    "C": (
        "c",
        "main.c",
        ["zig", "cc", "--target=wasm32-wasi", "-O2", "-s", "main.c", "json.c", "-o", "own.wasm"],
        ["cc", "-O2", "main.c", "json.c", "-o", "native"],
        ["./native"],
    ),
    "Python": ("python", "main.py", [], [], [NATIVE_PYTHON, "main.py"]),
    "Node": ("js", "main.js", [], [], ["node", "main.js"]),
}


def run(command: Command, folder: Path) -> float:
    began = time.perf_counter()
    if command:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def started(language: str, folder: str) -> Path:
    project = Path(folder, language).resolve()
    subprocess.run([HOST, "new", project, "--lang", language], check=True, capture_output=True)
    run([HOST, "build"], project)
    return project


def native_starts(command: Command, folder: Path) -> Sampler:
    program, *arguments = command
    return spawns([shutil.which(program) or folder / program, *(folder / it for it in arguments)], GREET)


def edits(name: str, language: str, source: str, own_compile: Command, native_build: Command, native: Command) -> None:
    watched, twin, numbers = started(language, "watched"), started(language, "twin"), count()
    original = (watched / source).read_text()
    run(native_build, twin)
    if language == "js":
        # npm may have needed extra certificates so far. Parsing them would be most of Node's start.
        os.environ.pop("NODE_EXTRA_CA_CERTS", None)

    def edit(project: Path) -> str:
        word = f"Hi{'i' * next(numbers)}"
        (project / source).write_text(original.replace("Hello", word))
        return word

    def compile_alone() -> list[float]:
        edit(twin)
        return [run(own_compile, twin)]

    command: Command = [HOST, "dev", watched, "greet", "name=Ada"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as dev:

        def until(word: str) -> float:
            assert dev.stdout and dev.stderr
            next(line for line in dev.stdout if f"{word}, Ada!" in line)
            answered = time.perf_counter()
            next(line for line in dev.stderr if line.startswith("Watching"))
            return answered

        def answer() -> list[float]:
            began = time.perf_counter()
            return [until(edit(watched)) - began]

        until("Hello")
        times = medians({"dev": answer, "compile": compile_alone, "start": native_starts(native, twin)}, EDITS)
        dev.kill()
    work, added = f"{name}, what `dev` adds to an edit", times["dev"] - times["compile"]
    if times["compile"] / 5 > 25 * times["start"]:
        row(work, added, times["compile"], "compile")
    else:
        beyond = f", beyond a compile of {shown(times['compile'])}" if own_compile else ""
        row(work + beyond, added, times["start"], "native spawn")


def authoring() -> None:
    for name, setup in LANGUAGES.items():
        edits(name, *setup)
    project = started("python", "tested")
    case = json.loads((project / "tests/greet.json").read_text())
    (project / "tests/greet.json").write_text(json.dumps([case] * CASES))
    starts = native_starts([NATIVE_PYTHON, "main.py"], project)
    tests, natively = lambda: [run([HOST, "test"], project)], lambda: [sum(starts()[0] for _ in range(CASES))]
    compare(f"{CASES} cases of a Python tool", tests, natively, 5, f"for {CASES} native spawns")
