"""The host that is measured."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOST, NATIVES = (Path(argument).resolve() for argument in sys.argv[1:3])
