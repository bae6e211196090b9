"""The benchmark's echo as a plain Python tool."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    result = {"success": True, "data": request["params"]["arguments"]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
