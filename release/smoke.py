"""Runs a release's host as Anna does: smoke.py [EMULATOR [ARGUMENT...]] HOST"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
CONFIG = '[modules.smoke]\npath = "smoke.wasm"\ncapabilities = ["aps.kv"]\n'
# An emulated host compiles slowly. Past this, it is killed and the run fails.
SESSION_SECONDS = 900
SPIN_DEADLINE_SECONDS = 3
SWAP_POLL_SECONDS = 0.2
# A custom section of 1 MiB, which makes a module large enough for `pack` to compile it.
PADDING = b"\0\x80\x80\x40" + bytes(1 << 20)
# Relative paths mean the same to a Windows host under Wine.
FOLDERS = {"EXECUTA_WASM_CACHE_DIR": "cache", "EXECUTA_WASM_STATE_DIR": "state"}


class Anna:
    def __init__(self, to_host: IO[str], from_host: IO[str]) -> None:
        self.to_host, self.from_host = to_host, from_host

    def send(self, frame: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | frame), file=self.to_host, flush=True)

    def request(self, method: str, params: Json) -> Json:
        self.send({"id": 1, "method": method, "params": params})
        for line in self.from_host:
            frame: Json = json.loads(line)
            if frame.get("method") != "storage/get":
                return frame
            self.send(
                {"id": frame["id"], "result": {"exists": True, "value": "Grüße", "etag": "1"}}
            )
        sys.exit(f"the host ended during {method}")

    def invoke(self, tool: str, **context: int) -> Json:
        """Gives the tool's data, or the host's data about its failure."""
        frame = self.request("invoke", {"tool": tool, "arguments": {}, "context": context})
        data: Json = (frame.get("result") or frame["error"]).get("data", frame)
        return data


def expect(step: str, actual: object, expected: object) -> None:
    if actual != expected:
        sys.exit(f"{step}: got {actual}, expected {expected}")
    print(f"ok: {step}", flush=True)


def build_guest(version: str) -> bytes:
    command = "cargo build --locked -p smoke-guest --target wasm32-wasip1 --message-format json-render-diagnostics"
    environment = os.environ | {"SMOKE_GUEST_VERSION": version}
    messages = subprocess.check_output(command.split(), cwd=ROOT, env=environment).splitlines()
    (program,) = filter(None, (json.loads(line).get("executable") for line in messages))
    return Path(program).read_bytes()


@contextmanager
def session(command: list[str], install: Path, log: IO[str] | None = None) -> Iterator[Anna]:
    environment = os.environ | FOLDERS | ({"EXECUTA_WASM_LOG": "debug"} if log else {})
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=install, env=environment, stdin=pipe, stdout=pipe, stderr=log, encoding="utf-8"
    ) as host:
        assert host.stdin and host.stdout
        watchdog = threading.Timer(SESSION_SECONDS, host.kill)
        watchdog.start()
        try:
            anna = Anna(host.stdin, host.stdout)
            anna.request("initialize", {"protocolVersion": "2.0"})
            yield anna
            host.stdin.close()
            expect("exit at EOF", host.wait(), 0)
        finally:
            watchdog.cancel()
            host.kill()


def cache_entries(install: Path) -> dict[str, int]:
    """A compile replaces its entry by a rename, which gives it another inode."""
    return {entry.name: entry.stat().st_ino for entry in install.glob("cache/*.cwasm")}


def try_shipped_code(emulator: list[str], host: Path, guest: bytes) -> None:
    """The host packs an archive of itself, which must then start with nothing compiled."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        project, install = Path(folder, "smoke"), Path(folder, "installed")
        project.mkdir()
        (project / "executa-wasm.toml").write_text(CONFIG)
        (project / "smoke.wasm").write_bytes(guest + PADDING)
        for arguments in (["seal", "smoke.wasm"], ["pack"]):
            command = [*emulator, str(host), *arguments]
            subprocess.run(command, cwd=project, env=os.environ | FOLDERS, check=True)
        (archive,) = project.glob("dist/*")
        shutil.unpack_archive(archive, install)
        manifest = json.loads((install / "manifest.json").read_text())
        entrypoint = install / manifest["runtime"]["binary"]["entrypoint"]
        entrypoint.chmod(0o755)

        with session([*emulator, str(entrypoint)], install, log) as anna:
            expect("a first start of an archive", anna.invoke("visit").get("visits"), 1)
            expect("a trap there", anna.invoke("trap").get("errorCode"), "GUEST_TRAP")
        log.seek(0)
        said = log.read()
        expect("the code came from the archive", "beside the host" in said or said, True)


def main() -> None:
    *emulator, host = sys.argv[1:] or sys.exit(__doc__)
    first, second = build_guest("1.0.0"), build_guest("2.0.0")
    with tempfile.TemporaryDirectory() as folder:
        install = Path(folder)
        entrypoint = install / "bin" / Path(host).name
        entrypoint.parent.mkdir()
        shutil.copy(host, entrypoint)
        (install / "executa-wasm.toml").write_text(CONFIG)
        (install / "smoke.wasm").write_bytes(first)
        command = [*emulator, str(entrypoint)]

        with session(command, install) as anna:
            visited: Json = {"version": "1.0.0", "stored": "Grüße", "visits": 1}
            expect("an invoke with a reverse call", anna.invoke("visit"), visited)
            deadline = int((time.time() + SPIN_DEADLINE_SECONDS) * 1000)
            spun = anna.invoke("spin", deadline_ms=deadline)
            expect("a timeout", spun.get("errorCode", spun), "GUEST_TIMEOUT")
            trapped = anna.invoke("trap")
            expect("a trap", trapped.get("errorCode", trapped), "GUEST_TRAP")

            (install / "next.wasm").write_bytes(second)
            (install / "next.wasm").replace(install / "smoke.wasm")
            while (visited := anna.invoke("visit")).get("version") == "1.0.0":
                time.sleep(SWAP_POLL_SECONDS)
            expect("a swap", visited.get("version", visited), "2.0.0")

        # This start maps code from the cache, which a hardened runtime treats differently.
        cached = cache_entries(install)
        with session(command, install) as anna:
            again = visited | {"visits": visited["visits"] + 1}
            expect("a second start, with /home intact", anna.invoke("visit"), again)
        expect("no second compile", cache_entries(install), cached or "a cached module")
    try_shipped_code(emulator, Path(host).resolve(), first)


if __name__ == "__main__":
    main()
