"""Offers each generator of the modules beside it as a tool, which answers with what it yields."""

import inspect
import json
import os
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - {"main"})
TOOLS = {
    f"{module.__name__}_{name}": function
    for module in map(import_module, NAMES)
    for name, function in vars(module).items()
    if inspect.isgeneratorfunction(function)
}
MANIFEST = {
    "name": "library",
    "display_name": "Library",
    "version": "1.0.0",
    "description": "Uses the standard library.",
    "tools": [{"name": name, "description": name, "parameters": []} for name in TOOLS],
}


def invoke(tool, arguments):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            return {"success": True, "data": {"seen": list(map(repr, TOOLS[tool](**arguments)))}}
        except Exception:
            return {"success": False, "error": traceback.format_exc()}


for line in sys.stdin:
    request = json.loads(line)
    params = request.get("params", {})
    result = MANIFEST
    if request["method"] == "invoke":
        result = invoke(params["tool"], params["arguments"])
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
