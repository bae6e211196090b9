"""Python and Node programs, each built as its author would build it, beside the same version run natively."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from driver import SMALL, Call, Command, Tool, first_result, optimise, spawns
from table import compare, memory_row

from host import HOST, ROOT

NATIVE_PYTHON = "python3.14"
PYTHON_SCRIPT = ROOT / "tests/bench/script"
# By then the host has given back what its start used.
TRIM_SECONDS = 2
FEW_CALLS, MANY_CALLS = 1_000, 100_000

YES = {"content": {"type": "text", "text": "Yes."}}
ASK_PANEL = Call.invoke("ask_panel", {"question": "Why?", "roles": ["a poet"]}, {"a poet": "Yes."}.__eq__, YES)
ANNAS_SUMMARY = Call.invoke("summarize", {"text": "It froze."}, lambda data: data["summary"] == "Yes.", YES)
SUMMARISE = Call.invoke(
    "summarise",
    {"text": "The harbour froze."},
    lambda data: data["summary"] == "Ice.",
    {"content": {"type": "text", "text": json.dumps({"summary": "Ice.", "key_points": []})}},
)


def copied(folder: str, top: Path = ROOT) -> Path:
    """A copy that can be edited, at the same place relative to the others."""
    ignore = shutil.ignore_patterns("*.wasm")
    return Path(shutil.copytree(top / folder, Path(top.name, folder), symlinks=True, ignore=ignore)).resolve()


def python() -> None:
    def measure_python(name: str, script: Path, call: Call, library: Path | None = None) -> None:
        os.environ["PYTHONPATH"] = str(library or "")
        measure(name, script, [NATIVE_PYTHON, script], call, "EDITED = {}")

    sdk = copied("guest-sdk/python")
    measure_python("Python script", copied("tests/bench/script") / "main.py", SMALL)
    measure_python("Python with the SDK", copied("examples/summariser") / "main.py", SUMMARISE, sdk)
    measure_python("Python with threads", copied("examples/plain-python") / "panel.py", ASK_PANEL)
    if checkout := os.environ.get("ANNA_EXAMPLES"):
        sdk, example = (copied(it, Path(checkout)) for it in ("sdk/python", "examples/python/sampling-summarizer"))
        measure_python("Anna's Python sampling example", example / "sampling_summarizer.py", ANNAS_SUMMARY, sdk)


def node() -> None:
    def measure_node(name: str, script: Path, call: Call) -> None:
        measure(name, script, ["node", script], call, "globalThis.edited = {};")

    script = copied("tests/bench/node-script") / "main.js"
    # npm may need extra certificates in this first build. Afterwards, parsing them would be most of Node's start.
    subprocess.run([HOST, "build", script.parent], check=True, stderr=subprocess.DEVNULL)
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)
    measure_node("Node script", script, SMALL)
    with Tool([HOST, "run", script.parent]) as host, Tool(["node", script]) as native:
        for work, call in [("SHA-256", Call.invoke("digest", {}, bool)), ("gzip", Call.invoke("compress", {}, bool))]:
            compare(f"Node, {work} of 1 MB", host.calls(call, 2), native.calls(call, 2), 20)
    with Tool([HOST, "run", script.parent]) as long, Tool([HOST, "run", script.parent]) as short:
        time.sleep(TRIM_SECONDS)
        long.calls(SMALL, MANY_CALLS)()
        short.calls(SMALL, FEW_CALLS)()
        memory_row(f"Node script, memory after {MANY_CALLS:,} calls", "VmRSS", long, short, f"after {FEW_CALLS:,}")

    copied("guest-sdk/js")
    diff = Call.invoke("compare", {"before": "a\n", "after": "b\n"}, bool)
    measure_node("TypeScript with the SDK and a package", copied("examples/text-diff") / "main.ts", diff)
    if checkout := os.environ.get("ANNA_EXAMPLES"):
        _, example = (copied(it, Path(checkout)) for it in ("sdk/nodejs", "examples/nodejs"))
        measure_node("Anna's Node sampling example", example / "sampling-tool.js", ANNAS_SUMMARY)


def measure(name: str, script: Path, native_command: Command, call: Call, statement: str) -> None:
    """An edit appends `statement` to the script, with a new number in its braces."""

    def build() -> None:
        subprocess.run([HOST, "build", script.parent, "--entry", script.name], check=True, stderr=subprocess.DEVNULL)

    def edit() -> list[float]:
        began = time.perf_counter()
        script.write_text(f"{script.read_text()}{statement.format(began)}\n")
        build()
        return [time.perf_counter() - began + first_result(command, call)]

    command: Command = [HOST, "run", script.parent]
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
