"""Prints host/build/start-functions.txt: patterns for the functions that a host runs up to its first answer.

Usage: start_functions.py HOST_WITH_SYMBOLS PROJECT
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

from driver import SETTLED_FILE_SECONDS, SMALL, Command, Tool

CALLGRIND = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]


def pattern(symbol: str) -> str:
    """Without the hashes and numbers that differ from build to build, in either of Rust's manglings."""
    if symbol.startswith("_R"):
        return re.sub(r"Cs\w+?_", "Cs*_", symbol.split(".")[0]) + "*"
    return re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)


def functions(command: Command, profile: Path) -> set[str]:
    with Tool([*CALLGRIND, f"--callgrind-out-file={profile}", *command]) as host:
        host.time(SMALL)
    return {pattern(symbol) for symbol in re.findall(r"^fn=((?:_ZN|_R)[^'\n]+)", profile.read_text(), re.MULTILINE)}


def main() -> None:
    host, project = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EXECUTA_WASM_STATE_DIR=f"{folder}/state", EXECUTA_WASM_CACHE_DIR=f"{folder}/cache")
        os.environ["EXECUTA_HOME"] = str(project)
        # Valgrind's processor is not the machine's, and gets compiled code of its own.
        profile = Path(folder, "profile")
        functions([host], profile)
        time.sleep(SETTLED_FILE_SECONDS)
        # As Anna starts it, and as an author does. The first also writes the notes that the second reads.
        found = functions([host], profile) | functions([host, "run", project], profile)
    print("\n".join(sorted(found)))


if __name__ == "__main__":
    main()
