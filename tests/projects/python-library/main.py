"""Offers each generator of its modules as a tool, which answers with what the generator yields."""

import inspect
import json
import os
import sys
import tempfile
import traceback

import databases
import digests
import files
import memory
import parsers
import system
import times

TOOLS = {
    f"{module.__name__}_{name}": function
    for module in (databases, digests, files, memory, parsers, system, times)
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
