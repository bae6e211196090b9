"""Compares tools in the sandbox with themselves outside it. `make bench` builds them and runs this.

Usage: bench.py HOST NATIVE_FOLDER [SECTION…]
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from authoring import authoring
from driver import (
    RELAY,
    SETTLED_FILE_SECONDS,
    SMALL,
    Call,
    Command,
    Sampler,
    Tool,
    first_result,
    medians,
    optimise,
    spawns,
)
from first_start import first_start
from interpreters import NATIVE_PYTHON, PYTHON_SCRIPT, SUMMARISE, TRIM_SECONDS, node, python
from table import compare, memory_row, page, row, take_rows, text_row
from transfers import http

from host import HOST, NATIVES, ROOT

MODULE = ROOT / "tests/bench/tool/bench-tool.wasm"
LARGE_MODULE = ROOT / "examples/summariser/summariser.wasm"
NATIVE: Command = [NATIVES / "bench-tool"]
PYTHON: Command = [NATIVE_PYTHON, PYTHON_SCRIPT / "main.py"]
# Without these, glibc gives a native tool's heap back after each large call, and the next pays for new pages.
KEPT_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
WORKLOADS = {
    "search": "Regular expression over a log",
    "words": "Counting words in a hash map",
    "diff": "Line diff",
    "toml": "TOML parsing",
    "sort": "Sorting lines",
    "digest": "SHA-256",
    "matrix": "Matrix product",
    "sieve": "Prime sieve, by iterator",
}
STARTS = 9
LONG_LINE = 15 << 20
# Threads that served the last call linger for 10 s.
SETTLE_SECONDS, IDLE_SECONDS = 12, 60


def hosted(settings: str = "", module: Path = MODULE, count: int = 1) -> Command:
    tables = [f"[modules.m{n}]\npath = '{module}'\n{settings.format(n=n)}" for n in range(count)]
    with tempfile.NamedTemporaryFile("w", suffix=".toml", dir=".", delete=False) as config:
        config.write("\n".join(["[executa]\nname = 'all'\nversion = '1.0.0'\ndescription = ''", *tables]))
    return [HOST, "run", config.name]


def native_tool(command: Command = NATIVE) -> Tool:
    return Tool(command, env=os.environ | KEPT_HEAP)


def across_starts(sides: Mapping[str, tuple[Callable[[], Tool], Call]], count: int, rounds: int) -> dict[str, float]:
    """Each tool is started several times, since one process can stay a few percent slower than its twin."""
    runs = []
    for _ in range(STARTS):
        with ExitStack() as tools:
            samplers = {name: tools.enter_context(start()).calls(call, count) for name, (start, call) in sides.items()}
            runs.append(medians(samplers, rounds))
    return {name: statistics.median(run[name] for run in runs) for name in sides}


def round_trips() -> None:
    host, python = partial(Tool, hosted()), partial(Tool, PYTHON)
    times = across_starts({"host": (host, SMALL), "native": (native_tool, SMALL), "python": (python, SMALL)}, 200, 20)
    row("Rust, a small call", times["host"], times["native"])
    row("A small call, beside Python", times["host"], times["python"], "plain Python")
    for work, call, count in [
        ("A call with one reverse call", RELAY, 200),
        ("Rust, a 1 MiB call", Call.echo(1 << 20), 5),
    ]:
        times = across_starts({"host": (host, call), "native": (native_tool, call)}, count, 10)
        row(work, times["host"], times["native"])
    with host() as ours, python() as theirs:
        ours.time(SMALL)
        time.sleep(TRIM_SECONDS)
        for tool in (ours, theirs):
            tool.calls(SMALL, 200)()
        memory_row("Resident memory", "VmRSS", ours, theirs, "plain Python")


def settings() -> None:
    Path("notes").mkdir()
    kinds = {
        "none": ("", SMALL),
        "credential": ("credentials = ['NOTES']", SMALL.with_credentials({"NOTES": "/notes"})),
        "folder": (
            "mounts = [{{ setting = 'NOTES', guest = '/notes' }}]",
            SMALL.with_credentials({"NOTES": str(Path("notes").resolve())}),
        ),
        "server": ("http = [{{ setting = 'SHOP' }}]", SMALL.with_credentials({"SHOP": "https://shop.example.com"})),
    }
    sides = {name: (partial(Tool, hosted(config)), call) for name, (config, call) in kinds.items()}
    times = across_starts(sides, 200, 30)
    for name in ("folder", "server"):
        row(f"A small call with an unchanged {name} setting", times[name], times["none"], "with no credentials")
    row("The same with a folder", times["folder"], times["credential"], "with a plain credential")


def starts() -> None:
    time.sleep(SETTLED_FILE_SECONDS)
    with Tool(hosted("mode = 'fresh'")) as fresh:
        samplers = {"host": spawns(hosted(), SMALL), "native": spawns(NATIVE, SMALL), "fresh": fresh.calls(SMALL, 10)}
        times = medians(samplers, 300)
    row("Rust, spawn to first result", times["host"], times["native"])
    row("`fresh` mode, one call", times["fresh"], times["native"], "native spawn")


def compute() -> None:
    def agreed(tool: str, arguments: object, native: Tool) -> Call:
        native.send(Call.invoke(tool, arguments, bool).line)
        return Call.invoke(tool, arguments, json.loads(native.stdout.readline())["result"]["data"].__eq__)

    def measure(calls: Mapping[str, Call], host: Tool, native: Tool) -> list[float]:
        return [compare(work, host.calls(call, 2), native.calls(call, 2), 20) for work, call in calls.items()]

    command: Command = [HOST, "run", ROOT / "tests/bench/workloads"]
    optimise(command)
    with Tool(command) as host, native_tool([NATIVES / "bench-workloads"]) as native:
        calls = {work: agreed("compute", {"name": name}, native) for name, work in WORKLOADS.items()}
        ratios = measure(calls, host, native)
    with Tool(hosted()) as host, native_tool() as native, Tool(hosted("mode = 'pool'")) as pool:
        parse, compress, sieve = (agreed(name, {}, native) for name in ("parse", "compress", "sieve"))
        calls = {"Prime sieve, by index": sieve, "JSON parsing": parse, "Compression": compress}
        ratios += measure(calls, host, native)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}, median {statistics.median(ratios):.2f}"
        text_row("Rust, computation", f"{len(ratios)} workloads", "native", spread)
        for work, call in [("compressions", compress), ("sieves", sieve)]:
            serial, pooled = (tool.calls(call, 1, at_once=16) for tool in (host, pool))
            compare(f"16 {work} in `serial`", serial, pooled, 10, "in `pool`")


def cold_cache() -> None:
    def cold() -> dict[str, str]:
        return os.environ | {"EXECUTA_WASM_CACHE_DIR": tempfile.mkdtemp(dir=".")}

    def describe(command: Command) -> Sampler:
        return lambda: [first_result(command, Call.describe(), env=cold())]

    signed = Path(shutil.copy(LARGE_MODULE, "m0.wasm")).resolve()
    key = subprocess.check_output([HOST, "keygen", "key", "--no-password"], text=True).strip()
    subprocess.run([HOST, "sign", signed, "--key", "key"], check=True, stderr=subprocess.DEVNULL)
    commands = {
        "small": hosted(),
        "large": hosted("", LARGE_MODULE),
        "signed": hosted(f"[trust]\nkeys = ['{key}']", signed),
    }
    times = medians({name: describe(command) for name, command in commands.items()}, 50)
    size, against = f"{LARGE_MODULE.stat().st_size / 1e6:.0f} MB", f"for {MODULE.stat().st_size / 1e3:.0f} KB"
    row(f"`describe` of a sealed {size} module, empty cache", times["large"], times["small"], against)
    row("The same, signed", times["signed"], times["large"], "unsigned")

    def cranelift() -> list[float]:
        with Tool(commands["large"], env=cold() | {"EXECUTA_WASM_LOG": "debug"}, stderr=subprocess.PIPE) as host:
            return [
                float(
                    next(
                        found for line in host.log() if (found := re.search(rb"compiled Optimised.* in (\S+) s", line))
                    )[1]
                )
            ]

    times = medians(
        {"first": lambda: [first_result(commands["large"], SUMMARISE, env=cold())], "compile": cranelift}, 3
    )
    row("First result from the Python example, empty cache", times["first"], times["compile"], "Cranelift compile")


def go() -> None:
    stops = [{"name": name, "lat": n, "lon": n * n} for n, name in enumerate("abc")]
    call = Call.invoke("plan_route", {"stops": stops}, bool)
    command: Command = [HOST, "run", ROOT / "examples/route"]
    native_command: Command = [NATIVES / "route"]
    optimise(command)
    with Tool(command) as host, Tool(native_command) as native:
        compare("Go example, one call", host.calls(call, 50), native.calls(call, 50), 20)
    compare("Go example, spawn to first result", spawns(command, call), spawns(native_command, call), 20)


def length(size: int) -> Call:
    return Call.invoke("length", {"text": "x" * size}, lambda data: data["value"] == size)


def scale() -> None:
    with Tool(hosted("mode = 'pool'")) as many, Tool(hosted("mode = 'pool'")) as few:
        compare("300 calls at once", many.calls(RELAY, 5, 300), few.calls(RELAY, 5, 30), 30, "for 30")
        memory_row("Their peak memory", "VmHWM", many, few, "for 30")

    with Tool(hosted("mode = 'pool'\ninstances = 300")) as many, Tool(hosted("mode = 'pool'\ninstances = 30")) as few:
        ours, theirs = many.calls(RELAY, 5, 300, hold=True), few.calls(RELAY, 5, 30, hold=True)
        compare("300 calls held open, in an instance each", ours, theirs, 30, "for 30")
        memory_row("Their peak memory", "VmHWM", many, few, "for 30")

    with Tool(hosted()) as long, Tool(hosted()) as short:
        ours, theirs = long.calls(length(LONG_LINE), 1), short.calls(length(LONG_LINE // 10), 1)
        compare("A 15 MiB line", ours, theirs, 20, "for 1.5 MiB")
        memory_row("Its peak memory", "VmHWM", long, short, "for 1.5 MiB")

    fifty, five = (hosted("tool_prefix = 'm{n}_'", count=count) for count in (50, 5))
    calls = [Call.invoke(f"m{n}_echo", {}, lambda data: data == {}) for n in range(50)]
    compare("Spawn to first result, 50 modules", spawns(fifty, calls[49]), spawns(five, calls[4]), 20, "for 5")
    with Tool(fifty) as many, Tool(five) as few:
        for tool, count in [(many, 50), (few, 5)]:
            for call in calls[:count]:
                tool.time(call)
        memory_row("Peak memory with each of them called", "VmHWM", many, few, "for 5")


def refusals() -> None:
    call = length(LONG_LINE)
    with Tool(hosted()) as free, Tool(hosted(), stderr=subprocess.DEVNULL) as full:
        overlong = length(17 << 20).refused("frame_too_large")
        compare("Refusing a 17 MiB line", free.calls(overlong, 1), free.calls(call, 1), 20, "to answer 15 MiB")
        # The relay's reverse call is never answered, so the four calls behind it fill the queue.
        full.send(RELAY.line)
        full.stdout.readline()
        full.send(call.line * 4)
        busy = full.calls(call.refused("HOST_BUSY"), 1)
        compare("Refusing 15 MiB for a full queue", busy, free.calls(call, 1), 20, "to answer it")


def idle() -> None:
    with Tool(hosted()) as host:
        host.time(SMALL)
        time.sleep(SETTLE_SECONDS)
        before = host.activity()
        time.sleep(IDLE_SECONDS)
        cpu, wakes = (now - then for now, then in zip(host.activity(), before, strict=True))
    text_row("Idle for a minute", f"{100 * cpu / IDLE_SECONDS:.3f} % of a core, {wakes} wake-ups")


# The page's headings, and the sections under each.
GROUPS = {
    "Rust": [round_trips, settings, starts],
    "Computation in Rust": [compute],
    "Go": [go],
    "Python": [python],
    "Node": [node],
    "An empty cache": [first_start, cold_cache],
    "HTTP": [http],
    "Authoring": [authoring],
    "Scale": [scale, refusals, idle],
}


def main() -> None:
    known = [section.__name__ for sections in GROUPS.values() for section in sections]
    chosen = set(sys.argv[3:] or known)
    if unknown := chosen.difference(known):
        sys.exit(f"no such section: {' '.join(sorted(unknown))}; there are {' '.join(known)}")
    groups = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(EXECUTA_WASM_STATE_DIR=f"{folder}/state", EXECUTA_WASM_CACHE_DIR=f"{folder}/cache")
        # Native Python keeps its bytecode, and buffers, as it does for users.
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            os.environ.pop(name, None)
        if chosen - {"http", "authoring"}:
            first_result(hosted(), SMALL)
        for heading, sections in GROUPS.items():
            for section in sections:
                if section.__name__ in chosen:
                    section()
            groups[heading] = take_rows()
    print(page(groups))


if __name__ == "__main__":
    main()
