"""Gives the usual kinds of work to a host that counts what it runs, and writes the profile that optimises a release.

Usage: host_profile.py HOST [PROFILE_FILE]

With no file it only does the work, and checks each answer, which any host can do.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from driver import SETTLED_FILE_SECONDS, Call, Command, Tool, encode, first_result, optimise

ROOT = Path(__file__).resolve().parents[2]
# The guest is the conformance suite's, which no benchmark runs, as a module and as a component.
GUEST_TARGETS = ["wasm32-wasip1", "wasm32-wasip2"]
CONFIG = """
[modules.guest]
path = "{module}"
mode = "{mode}"
capabilities = {capabilities}
credentials = ["API_TOKEN"]
http = {origins}
"""
# For this machine, and for both architectures as `pack` does.
COMPILES = [("Quick", None), ("Optimised", None), ("Optimised", "LinuxX86_64"), ("Optimised", "LinuxAarch64")]
COMPONENT_HEADER = b"\0asm\x0d"
STARTS, ROUNDS, LARGE_ROUNDS, AT_ONCE = 100, 1000, 10, 8
SMALL_BYTES, LARGE_BYTES = 300, 1 << 20

GREET = Call.invoke("greet", {"name": "Zoë"}, {"message": "Hello, Zoë!"}.__eq__)
STORED = Call.invoke("kv_get", {"key": "k"}, lambda data: data["found"], {"value": [1, 2.5], "exists": True})


@dataclass(frozen=True)
class Guest:
    host: Path
    module: Path
    origins: list[str]

    def command(self, mode: str = "serial") -> Command:
        capabilities = json.loads((ROOT / "tests/conformance/manifest.json").read_bytes())["host_capabilities"]
        config = self.module.with_name("executa-wasm.toml")
        config.write_text(
            CONFIG.format(module=self.module.name, mode=mode, capabilities=capabilities, origins=self.origins)
        )
        return [self.host, "run", config]


def compiles(guest: Guest) -> None:
    """Plays the host's part in `compiler/messages.rs`. A real one kills its compiler before the counts are saved."""
    wasm = guest.module.read_bytes()
    limits = {"time": {"secs": 3600, "nanos": 0}, "memory_bytes": 1 << 32}
    for tier, target in COMPILES:
        engine = {"tier": tier, "target": target, "threads": False, "is_address_space_tight": False}
        task = {"engine": engine, "is_component": wasm.startswith(COMPONENT_HEADER), "priority": "Load"}
        with Tool([guest.host, "compile-for-host"]) as compiler:
            compiler.send(encode({"task": task, "workers": 1, "limits": limits, "wasm_bytes": len(wasm)}) + wasm)
            _greeting, reply, _code = compiler.stdout.read().split(b"\n", 2)
        if "Code" not in json.loads(reply):
            sys.exit(f"{guest.module} did not compile: {reply!r}")


def packs(guest: Guest) -> None:
    subprocess.run([guest.host, "pack", "--no-compile"], cwd=guest.module.parent, check=True)


def starts(guest: Guest) -> None:
    command = guest.command()
    time.sleep(SETTLED_FILE_SECONDS)
    for _ in range(STARTS):
        first_result(command, GREET)


def calls(guest: Guest) -> None:
    for mode, rounds in [("serial", ROUNDS), ("pool", ROUNDS // AT_ONCE), ("fresh", ROUNDS // AT_ONCE)]:
        with Tool(guest.command(mode)) as tool:
            for call in (GREET, GREET.with_credentials({"API_TOKEN": "token-1234"}), STORED):
                tool.calls(call, rounds, at_once=AT_ONCE if mode == "pool" else 1)()


def long_lines(guest: Guest) -> None:
    prose = 'She said "très froid", and left.\n'
    with Tool(guest.command()) as tool:
        tool.calls(Call.invoke("greet", {"name": prose * (LARGE_BYTES // len(prose))}, bool), LARGE_ROUNDS)()


def exchange(guest: Guest, size: int, rounds: int) -> None:
    def request(url: str, **more: str) -> Call:
        return Call.invoke("http", {"url": url} | more, lambda data: data.get("status") == 200)

    with Tool(guest.command()) as tool:
        for origin in guest.origins:
            tool.calls(request(f"{origin}/bytes/{size}?page=2"), rounds)()
            tool.calls(request(f"{origin}/count", method="PUT", body_hex="2e" * size), rounds)()


def requests(guest: Guest) -> None:
    exchange(guest, SMALL_BYTES, ROUNDS)


def transfers(guest: Guest) -> None:
    exchange(guest, LARGE_BYTES, LARGE_ROUNDS)


WORK: list[Callable[[Guest], None]] = [compiles, packs, starts, calls, long_lines, requests, transfers]


def build_guest(target: str, folder: Path) -> Path:
    command = "cargo build --locked --release -p conformance --message-format json-render-diagnostics"
    messages = subprocess.check_output([*command.split(), "--target", target], cwd=ROOT).splitlines()
    (program,) = filter(None, (json.loads(line).get("executable") for line in messages))
    (folder / target).mkdir()
    return Path(shutil.copy(program, folder / target))


def merge(counts: list[Path], profile: Path) -> None:
    """Each kind of work weighs the same, or the loops over long lines and bodies would make all else look rare."""
    libraries = subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip()
    profdata = Path(libraries).with_name("bin") / "llvm-profdata"

    def total(folder: Path) -> int:
        (counted,) = folder.iterdir()
        summary = subprocess.check_output([profdata, "show", counted], text=True)
        return int(re.findall(r"^Total count: (\d+)", summary, re.MULTILINE)[0])

    totals = {folder: total(folder) for folder in counts}
    weights = [f"--weighted-input={sum(totals.values()) // count},{folder}" for folder, count in totals.items()]
    subprocess.run([profdata, "merge", *weights, "-o", profile], check=True)


def main() -> None:
    host, *profiles = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        modules = [build_guest(target, folder) for target in GUEST_TARGETS]
        subprocess.run(["go", "build", "-o", folder], cwd=ROOT / "tests/bench/http/server", check=True)
        os.environ.update(EXECUTA_WASM_STATE_DIR=f"{folder}/state", EXECUTA_WASM_CACHE_DIR=f"{folder}/cache")
        os.environ.update(SSL_CERT_FILE=f"{folder}/roots.pem", no_proxy="*", NO_PROXY="*")
        with Tool([folder / "bench-http-server", folder / "roots.pem"]) as server:
            origins = server.stdout.readline().decode().split()
            guests = [Guest(host, module, origins) for module in modules]
            # The host kills its compiler's process, which could leave a file of counts half written.
            os.environ["LLVM_PROFILE_FILE"] = os.devnull
            for guest in guests:
                subprocess.run([host, "seal", guest.module], check=True)
                optimise(guest.command())
            for work, guest in product(WORK, guests):
                os.environ["LLVM_PROFILE_FILE"] = f"{folder}/{work.__name__}/%m.profraw"
                work(guest)
        for profile in profiles:
            merge([folder / work.__name__ for work in WORK], profile)


if __name__ == "__main__":
    main()
