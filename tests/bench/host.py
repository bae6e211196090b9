"""The host that is measured."""

import os
import subprocess
import sys
from pathlib import Path

from driver import Command, Tool

ROOT = Path(__file__).resolve().parents[2]
HOST, NATIVES = (Path(argument).resolve() for argument in sys.argv[1:3])


def optimise(command: Command) -> None:
    with Tool(command, env=os.environ | {"EXECUTA_WASM_LOG": "debug"}, stderr=subprocess.PIPE) as warming:
        next(line for line in warming.log() if b"Optimised" in line)
