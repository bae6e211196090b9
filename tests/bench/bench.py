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
from pathlib import Path

from driver import RELAY, Call, Command, Sampler, Tool, first_result, medians, spawns

ROOT = Path(__file__).resolve().parents[2]
HOST, NATIVES = (Path(argument).resolve() for argument in sys.argv[1:3])
MODULE = ROOT / "tests/bench/tool/bench-tool.wasm"
LARGE_MODULE = ROOT / "examples/summariser/summariser.wasm"
NATIVE: Command = [NATIVES / "bench-tool"]
# The version that a module holds.
NATIVE_PYTHON = "python3.14"
SCRIPT = ROOT / "tests/bench/script"
PYTHON: Command = [NATIVE_PYTHON, SCRIPT / "main.py"]
SMALL = Call.echo(100)
LONG_LINE = 15 << 20
SUMMARISE = Call.invoke(
    "summarise",
    {"text": "The harbour froze."},
    lambda data: data["summary"] == "Ice.",
    {"content": {"type": "text", "text": json.dumps({"summary": "Ice.", "key_points": []})}},
)
# Threads that served the last call linger for 10 s.
SETTLE_SECONDS, IDLE_SECONDS = 12, 60
# By then the host has given back what its start used.
TRIM_SECONDS = 2


def hosted(settings: str = "", module: Path = MODULE, count: int = 1) -> Command:
    tables = [f"[modules.m{n}]\npath = '{module}'\n{settings.format(n=n)}" for n in range(count)]
    with tempfile.NamedTemporaryFile("w", suffix=".toml", dir=".", delete=False) as config:
        config.write("\n".join(["[executa]\nname = 'all'\nversion = '1.0.0'\ndescription = ''", *tables]))
    return [HOST, "run", config.name]


def shown(seconds: float) -> str:
    scale, unit = next(pair for pair in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= pair[0])
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def compare(work: str, ours: Sampler, theirs: Sampler, rounds: int, against: str = "native") -> float:
    times = medians({"ours": ours, "theirs": theirs}, rounds)
    return row(work, times["ours"], times["theirs"], against)


def row(work: str, ours: float, theirs: float, against: str = "native") -> float:
    print(f"| {work} | {shown(ours)} | {shown(theirs)} {against} | {ours / theirs:.2f} |", flush=True)
    return ours / theirs


def memory_row(work: str, field: str, ours: Tool, theirs: Tool, against: str) -> None:
    first, second = (tool.status(field) * 1024 / 1e6 for tool in (ours, theirs))
    print(f"| {work} | {first:.1f} MB | {second:.1f} MB {against} | {first / second:.2f} |", flush=True)


def round_trips() -> None:
    with Tool(hosted()) as host, Tool(NATIVE) as native, Tool(PYTHON) as python:
        tools = {"host": host, "native": native, "python": python}
        times = medians({name: tool.calls(SMALL, 200) for name, tool in tools.items()}, 100)
        row("100-byte invoke", times["host"], times["native"])
        row("100-byte invoke", times["host"], times["python"], "plain Python")
        memory_row("Resident memory", "VmRSS", host, python, "plain Python")
        for work, call, count in [
            ("Invoke with one reverse call", RELAY, 200),
            ("1 MiB invoke", Call.echo(1 << 20), 5),
        ]:
            compare(work, host.calls(call, count), native.calls(call, count), 50)


def starts() -> None:
    with Tool(hosted("mode = 'fresh'")) as fresh:
        samplers = {"host": spawns(hosted(), SMALL), "native": spawns(NATIVE, SMALL), "fresh": fresh.calls(SMALL, 10)}
        times = medians(samplers, 300)
    row("Spawn to first result, warm cache", times["host"], times["native"])
    row("`fresh` mode, one call", times["fresh"], times["native"], "native spawn")


def compute() -> None:
    with Tool(hosted()) as host, Tool(NATIVE) as native, Tool(hosted("mode = 'pool'")) as pool:
        calls, ratios = {}, []
        for work, name in [("JSON parsing", "parse"), ("Compression", "compress"), ("Prime sieve", "sieve")]:
            native.send(Call.invoke(name, {}, bool).line)
            calls[name] = Call.invoke(name, {}, json.loads(native.stdout.readline())["result"]["data"].__eq__)
            ratios.append(compare(work, host.calls(calls[name], 2), native.calls(calls[name], 2), 20))
        print(f"| Those three, geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")
        for work, name in [("compressions", "compress"), ("sieves", "sieve")]:
            serial, pooled = (tool.calls(calls[name], 1, at_once=16) for tool in (host, pool))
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


def optimise(command: Command) -> None:
    with Tool(command, env=os.environ | {"EXECUTA_WASM_LOG": "debug"}, stderr=subprocess.PIPE) as warming:
        next(line for line in warming.log() if b"Optimised" in line)


def languages() -> None:
    stops = [{"name": name, "lat": n, "lon": n * n} for n, name in enumerate("abc")]
    examples: list[tuple[str, str, Command, Call]] = [
        ("Go", "route", [NATIVES / "route"], Call.invoke("plan_route", {"stops": stops}, bool)),
        (
            "JavaScript",
            "text-diff",
            ["node", NATIVES / "text-diff.mjs"],
            Call.invoke("compare", {"before": "a\n", "after": "b\n"}, bool),
        ),
    ]
    for language, folder, native_command, call in examples:
        command: Command = [HOST, "run", ROOT / "examples" / folder]
        optimise(command)
        with Tool(command) as host, Tool(native_command) as native:
            compare(f"{language} example, one call", host.calls(call, 50), native.calls(call, 50), 20)
        compare(f"{language} example, spawn to first result", spawns(command, call), spawns(native_command, call), 20)


def python() -> None:
    text = {"content": {"type": "text", "text": "Yes."}}
    ask = Call.invoke("ask_panel", {"question": "Why?", "roles": ["a poet"]}, {"a poet": "Yes."}.__eq__, text)
    for folder in ("guest-sdk/python", "examples/summariser", "examples/plain-python"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("*.wasm"))
    python_tool("Python script", shutil.copytree(SCRIPT, "script") / Path("main.py"), SMALL)
    python_tool("Python with the SDK", Path("examples/summariser/main.py"), SUMMARISE, Path("guest-sdk/python"))
    python_tool("Python with threads", Path("examples/plain-python/panel.py"), ask)
    if checkout := os.environ.get("ANNA_EXAMPLES"):
        for folder in ("sdk/python", "examples/python/sampling-summarizer"):
            shutil.copytree(Path(checkout, folder), Path("anna", folder))
        script = Path("anna/examples/python/sampling-summarizer/sampling_summarizer.py")
        call = Call.invoke("summarize", {"text": "It froze."}, lambda data: data["summary"] == "Yes.", text)
        python_tool("Anna's sampling example", script, call, Path("anna/sdk/python"))


def python_tool(name: str, script: Path, call: Call, library: Path | None = None) -> None:
    def build() -> None:
        subprocess.run([HOST, "build", script.parent], check=True, stderr=subprocess.DEVNULL)

    def edit() -> list[float]:
        began = time.perf_counter()
        script.write_text(f"{script.read_text()}EDITED = {began}\n")
        build()
        return [time.perf_counter() - began + first_result(command, call)]

    command: Command = [HOST, "run", script.parent]
    native_command: Command = [NATIVE_PYTHON, script]
    os.environ["PYTHONPATH"] = str(library or "")
    build()
    optimise(command)
    with Tool(command) as host, Tool(native_command) as native:
        compare(f"{name}, one call", host.calls(call, 50), native.calls(call, 50), 40)
        time.sleep(TRIM_SECONDS)
        for tool in (host, native):
            tool.time(call)
        memory_row(f"{name}, resident memory", "VmRSS", host, native, "native")
    compare(f"{name}, spawn to first result", spawns(command, call), spawns(native_command, call), 30)
    compare(f"{name}, edit to answer", edit, spawns(native_command, call), 10, "native spawn")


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
    print(f"| Idle for a minute | {100 * cpu / IDLE_SECONDS:.3f} % of a core, {wakes} wake-ups | | |")


def main() -> None:
    sections = {
        section.__name__: section
        for section in (round_trips, starts, compute, cold_cache, languages, python, scale, refusals, idle)
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(EXECUTA_WASM_STATE_DIR=f"{folder}/state", EXECUTA_WASM_CACHE_DIR=f"{folder}/cache")
        # Native Python keeps its bytecode, and buffers, as it does for users.
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            os.environ.pop(name, None)
        first_result(hosted(), SMALL)
        print("| Work | In the host | Compared with | Ratio |\n|---|---|---|---|")
        for name in sys.argv[3:] or sections:
            sections[name]()


if __name__ == "__main__":
    main()
