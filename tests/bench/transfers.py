"""HTTP from the programs in tests/bench/http, against that folder's TLS server."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from driver import Call, Command, Tool, medians, optimise
from interpreters import NATIVE_PYTHON, TRIM_SECONDS
from table import row, text_row

from host import HOST, NATIVES, ROOT

PROJECTS = ROOT / "tests/bench/http"
REQUESTS, SMALL_BYTES, LARGE_BYTES = 100, 100, 200_000_000
ROUNDS = 20
# A ratio moves by a quarter from one pair of processes to the next, so a row is that of the middle pair.
PAIRS = 9


@dataclass(frozen=True)
class Program:
    name: str
    folder: str
    native: Command
    arguments: dict[str, str] = field(default_factory=dict)

    def call(self, tool: str, url: str, count: int, moved: int) -> Call:
        return Call.invoke(tool, self.arguments | {"url": url, "count": count}, {"bytes": moved}.__eq__)

    def hosted(self, origins: list[str]) -> Command:
        config = Path(f"http-{self.folder}.toml")
        config.write_text(f"[modules.http]\npath = '{PROJECTS / self.folder}/bench-http.wasm'\nhttp = {origins}")
        return [HOST, "run", config]


PROGRAMS = [
    Program("Rust", "rust", [NATIVES / "bench-http"]),
    Program("Go", "go", [NATIVES / "bench-http-go"]),
    *(
        Program(f"Python's `{client}`", "python", [NATIVE_PYTHON, PROJECTS / "python/main.py"], {"client": client})
        for client in ("urllib", "requests", "httpx")
    ),
]


def http() -> None:
    roots = str(Path("roots.pem").resolve())
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment.update(SSL_CERT_FILE=roots, REQUESTS_CA_BUNDLE=roots, PYTHONPATH=str(NATIVES / "python-packages"))
    with Tool([NATIVES / "bench-http-server", roots]) as server:
        origins = server.stdout.readline().decode().split()
        for program in PROGRAMS:
            measure(program, origins, environment)


def measure(program: Program, origins: list[str], environment: dict[str, str]) -> None:
    def small(origin: str) -> Call:
        return program.call("get", f"{origin}/bytes/{SMALL_BYTES}", REQUESTS, REQUESTS * SMALL_BYTES)

    command, (http2, http1) = program.hosted(origins), origins
    optimise(command)
    for server, origin in [("HTTP/1.1", http1), ("HTTP/2", http2)]:
        pairs = [time_pair(command, program.native, small(origin), environment) for _ in range(PAIRS)]
        pairs.sort(key=lambda pair: pair[0] / pair[1])
        row(f"{program.name}, {REQUESTS} requests to an {server} server", *pairs[PAIRS // 2])
    for direction, large in [
        ("up", program.call("put", f"{http2}/count", LARGE_BYTES, LARGE_BYTES)),
        ("down", program.call("get", f"{http2}/bytes/{LARGE_BYTES}", 1, LARGE_BYTES)),
    ]:
        with Tool(command, env=environment) as host:
            host.time(small(http2))
            time.sleep(TRIM_SECONDS)
            extra = host.extra_memory(large) * 1024 / 1e6
        work = f"{program.name}, extra memory while {LARGE_BYTES / 1e6:.0f} MB go {direction}"
        text_row(work, f"{extra:.1f} MB")


def time_pair(hosted: Command, native: Command, call: Call, environment: dict[str, str]) -> tuple[float, float]:
    with Tool(hosted, env=environment) as ours, Tool(native, env=environment) as theirs:
        times = medians({"ours": ours.calls(call, 1), "theirs": theirs.calls(call, 1)}, ROUNDS)
    return times["ours"], times["theirs"]
