"""Prints the profile by which `build` lays out CPython, in the format that `interpreter/profile.rs` reads.

Usage: python_profile.py HOST_THAT_COUNTS SUITE_FOLDER
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from driver import Call, Command, Tool

# Those of training/work.py. Together they weigh this many times as much as CPython's tests.
WORK, WEIGHT_OF_WORK = ["requests", "httpx", "urllib", "tasks", "threads", "files", "markup"], 3
# From CPython's own list for a build with a profile, and then libraries that tools use.
# Some, such as `json`, are left out: Debian's copy tests crashes that a later CPython has fixed.
TESTS = """
    base64 bisect codecs collections dataclasses decimal difflib float functools generators heapq long operator
    patma pickle pprint re str struct
    contextlib contextlib_async copy coroutines email enum fractions http_cookiejar ipaddress pathlib string textwrap
    tomllib urlparse uuid
"""
CONFIG = """
[modules.training]
path = "training.wasm"
cwd = "/tmp"
threads = true
http = ["{origin}"]
memory = "2GiB"
timeout = "10m"
mounts = [{{ host = {suite}, guest = "/suite" }}]
"""
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
ALL_CALLS = 2**30
# A function with no stretch of this heat has too few runs to go by.
LEAST_HEAT = 13
# Each target is a comparison for all that come after it.
LEAST_HEAT_OF_A_TARGET, MOST_TARGETS = 14, 12


@dataclass
class Layout:
    """Which counter is which, from the lines that `interpreter/counting.rs` prints."""

    counters: int = 0
    slots: int = 0
    targets: dict[int, str] = field(default_factory=dict)
    #: A name, the counter of each stretch, and the first counter of each call through a pointer.
    functions: list[tuple[str, list[int], list[int]]] = field(default_factory=list)

    def read(self, line: str) -> None:
        match line.split():
            case "slot", slot, name:
                self.targets[int(slot)] = name
            case "function", name, counters:
                stretches, pointers = json.loads(counters)
                self.functions.append((name, stretches, pointers))
            case "counters", counters, slots:
                self.counters, self.slots = int(counters), int(slots)


class Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps([{"id": number, "title": "Ice", "score": 0.5, "seen": None} for number in range(5)]).encode()
        self.send_response_only(200)
        for name, value in [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET


def shares(command: Command, name: str, origin: str, layout: Layout) -> dict[int, float]:
    """Each counter as a share of all, so that how long the work takes does not count."""
    call = Call.invoke("count", {"name": name, "origin": origin, "counters": layout.counters}, bool)
    with Tool(command, stderr=subprocess.DEVNULL) as tool:
        tool.send(call.line)
        call.check(response := tool.answer(call))
    counts = json.loads(response)["result"]["data"]
    total = sum(counts.values())
    print(f"{name}: {total:,} counted", file=sys.stderr)
    return {int(number): count / total for number, count in counts.items()}


def lines(layout: Layout, runs: dict[int, float]) -> Iterator[str]:
    calls = sum(runs.get(stretches[0], 0) for _, stretches, _ in layout.functions)
    heats = {number: round(math.log2(max(share / calls * ALL_CALLS, 1))) for number, share in runs.items()}
    for name, stretches, pointers in layout.functions:
        if max(heats.get(number, 0) for number in stretches) < LEAST_HEAT:
            continue
        words = [name, "".join(DIGITS[heats.get(number, 0)] for number in stretches)]
        for call, first in enumerate(pointers):
            usual = [slot for slot in layout.targets if heats.get(first + slot, 0) >= LEAST_HEAT_OF_A_TARGET]
            for slot in sorted(usual, key=lambda slot: -runs[first + slot])[:MOST_TARGETS]:
                words.append(f"{call}:{layout.targets[slot]}:{DIGITS[heats[first + slot]]}")
        yield " ".join(words)


def main() -> None:
    host, suite = (Path(argument).resolve() for argument in sys.argv[1:3])
    layout, runs = Layout(), defaultdict[int, float](float)
    groups = [(WORK, WEIGHT_OF_WORK), (TESTS.split(), 1)]
    weights = {name: weight / len(names) for names, weight in groups for name in names}
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as folder:
        # No other build may find this interpreter.
        os.environ.update(EXECUTA_WASM_CACHE_DIR=f"{folder}/cache", EXECUTA_WASM_STATE_DIR=f"{folder}/state")
        project = Path(shutil.copytree(Path(__file__).parent / "training", f"{folder}/training"))
        (project / "executa-wasm.toml").write_text(CONFIG.format(suite=json.dumps(str(suite)), origin=origin))
        for line in subprocess.check_output([host, "build", project], text=True).splitlines():
            layout.read(line)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            found = pool.map(lambda name: shares([host, "run", project], name, origin, layout), weights)
            for weight, counted in zip(weights.values(), found, strict=True):
                for number, share in counted.items():
                    runs[number] += weight * share
    print(*lines(layout, runs), sep="\n")


if __name__ == "__main__":
    main()
