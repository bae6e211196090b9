"""An Executa as people write one without an SDK, and with no thought for WASI."""

import importlib
import importlib.metadata
import importlib.resources
import json
import os
import pkgutil
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import diary
import yaml
from dateutil.relativedelta import relativedelta

HERE = Path(__file__).parent
STATE = Path(os.path.expanduser("~/.diary"))
STATE.mkdir(exist_ok=True)

MANIFEST = {
    "name": "diary",
    "display_name": "Diary",
    "version": "1.0.0",
    "description": "Uses much of Python.",
    "tools": [
        {"name": name, "description": "Tests the build.", "parameters": []}
        for name in ("survey", "large", "quit")
    ],
}


def survey():
    day = datetime.strptime("31 January 2024", "%d %B %Y")
    (STATE / "last").write_text("kept")
    with tempfile.TemporaryDirectory() as folder:
        scratch = os.path.dirname(folder)
    [plugin] = pkgutil.iter_modules(diary.__path__, "diary.")
    return {
        "next_month": (day + relativedelta(months=1)).date().isoformat(),
        "in_oslo": day.replace(tzinfo=ZoneInfo("Europe/Oslo")).isoformat(),
        "yaml": yaml.safe_load("a: [1, 2]"),
        "version": importlib.metadata.version("tzdata"),
        "codec": "é".encode("cp1252").hex(),
        "late_import": str(importlib.import_module("fractions").Fraction(2, 4)),
        "plugin": importlib.import_module(plugin.name).NAME,
        "data": (HERE / "data" / "motto.txt").read_text(),
        "package_data": importlib.resources.files(diary).joinpath("motto.txt").read_text(),
        "beside_main": sorted(os.listdir(HERE)),
        "state": str(STATE),
        "scratch": scratch,
        "cwd": os.getcwd(),
    }


TOOLS = {
    "survey": survey,
    "large": lambda: {"text": "é" * 500_000},
    "quit": lambda: sys.exit("bye"),
}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] == "describe":
            reply["result"] = MANIFEST
        elif request["method"] == "invoke":
            reply["result"] = {"success": True, "data": TOOLS[request["params"]["tool"]]()}
        else:
            reply["error"] = {"code": -32601, "message": "unknown method"}
        print(json.dumps(reply, ensure_ascii=False))


if __name__ == "__main__":
    main()
