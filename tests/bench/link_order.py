"""Prints host/build/link_order.ld: the functions that a call runs, then those that a start runs.

Usage: link_order.py HOST_WITH_SYMBOLS. `make link-order` builds that and runs this, which needs Valgrind.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from driver import RELAY, Call, Command, Tool, encode, first_result

TOOL = Path(__file__).resolve().with_name("tool")
CALLS = 500
HANDSHAKE = Call(encode({"id": 1, "method": "initialize", "params": {"protocolVersion": "2.0"}}), bool)


def count_calls(host: str, folder: str) -> Counter[str]:
    """How often each function is entered in a session with a warm cache."""
    os.environ.update(EXECUTA_WASM_STATE_DIR=f"{folder}/state", EXECUTA_WASM_CACHE_DIR=f"{folder}/cache")
    options = ["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    command: Command = ["valgrind", *options, f"--callgrind-out-file={folder}/profile", host, "run", TOOL]
    # Valgrind hides some of the CPU's features, so the cache must be filled under it too.
    first_result(command, Call.echo(100))
    with Tool(command) as tool:
        for call in [HANDSHAKE, Call.describe(), *[Call.echo(100), RELAY] * CALLS]:
            tool.time(call)
    counts: Counter[str] = Counter()
    for name, count in re.findall(r"^cfn=([^\s']+).*\ncalls=(\d+)", Path(folder, "profile").read_text(), re.MULTILINE):
        counts[name] += int(count)
    return counts


def pattern(symbol: str) -> str:
    """The symbol without the hashes and numbers that change from build to build."""
    symbol = re.sub(r"17h[0-9a-f]{16}E$", "17h", re.sub(r"\.\d+$", "", symbol))
    return re.sub(r"Cs[0-9A-Za-z]{8,12}_", "Cs*_", symbol) + "*"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        counts = count_calls(sys.argv[1], folder)
    own = set(subprocess.check_output(["nm", "--defined-only", "-j", sys.argv[1]], text=True).split())
    ran = [symbol for symbol in counts if symbol in own and symbol.startswith(("_ZN", "_R"))]
    in_calls = {pattern(symbol) for symbol in ran if counts[symbol] >= CALLS}
    print("/* Written by `make link-order`; link_order.rs says what for. */\nSECTIONS {\n.text.start : {")
    for patterns in (in_calls, set(map(pattern, ran)) - in_calls):
        print("*(", *(f".text*.{each}" for each in sorted(patterns)), ")", sep="\n")
    print("}\n} INSERT BEFORE .text;")


if __name__ == "__main__":
    main()
