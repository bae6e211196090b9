"""The least that a Python tool can be: one file, that imports only `json`."""

import json
import sys

MANIFEST = {
    "version": "1.0.0",
    "description": "Echoes.",
    "tools": [{"name": "echo", "description": "Gives its arguments back.", "parameters": []}],
}

for line in sys.stdin:
    request = json.loads(line)
    result: object = MANIFEST
    if request["method"] == "invoke":
        result = {"success": True, "data": request["params"]["arguments"]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
