"""A reader thread, and a thread for each invoke. A tool's name is that of its function."""

import json
import queue
import sys
import threading

import concurrency
import limits

TOOLS = concurrency.TOOLS | limits.TOOLS
MANIFEST = {
    "version": "1.0.0",
    "description": "Uses threads.",
    "tools": [{"name": name, "description": "Tests threads.", "parameters": []} for name in TOOLS],
}
requests = queue.Queue()


def read():
    for line in sys.stdin:
        requests.put(json.loads(line))
    requests.put(None)


def send(request, result):
    sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}) + "\n")
    sys.stdout.flush()


def invoke(request):
    params = request["params"]
    try:
        result = {"success": True, "data": {"value": TOOLS[params["tool"]](**params["arguments"])}}
    except Exception as error:
        result = {"success": False, "error": repr(error)}
    send(request, result)


threading.Thread(target=read, daemon=True).start()
for request in iter(requests.get, None):
    if request["method"] == "invoke":
        threading.Thread(target=invoke, args=(request,)).start()
    else:
        send(request, MANIFEST)
