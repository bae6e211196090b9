"""Those of the puppet's steps that the soak needs."""

import json
import os
import sys
import urllib.request
from pathlib import Path

TOOLS = [{"name": name, "description": "For tests.", "parameters": []} for name in ("echo", "do")]
MANIFEST = {"name": "soak", "version": "1.0.1000000000", "description": "Soaks.", "tools": TOOLS}


def send(frame):
    print(json.dumps({"jsonrpc": "2.0", **frame}), flush=True)


def call(method, params):
    send({"id": "reverse", "method": method, "params": params})
    return json.loads(sys.stdin.readline())


def spin():
    while True:
        pass


def append(path, text, count):
    with open(path, "a") as file:
        file.write(text * count)


def fetch(request):
    with urllib.request.urlopen(request["url"]) as response:
        return {"body": response.read().decode()}


STEPS = {
    "append": append,
    "call": call,
    "exit": os._exit,
    "list_count": lambda path: len(os.listdir(path)),
    "log": lambda step: print(step, file=sys.stderr),
    "read_file": lambda path: Path(path).read_text(),
    "spin": spin,
    "wasi_http": fetch,
    "write_file": lambda path, text: Path(path).write_text(text) and None,
}


def run(name, *arguments):
    try:
        return STEPS[name](*arguments)
    except OSError as error:
        return {"error": str(error)}


for request in map(json.loads, sys.stdin):
    result = MANIFEST
    if request["method"] == "invoke":
        data = request["params"]["arguments"]
        if request["params"]["tool"] == "do":
            data = {"out": [run(*step) for step in data["steps"]]}
        result = {"success": True, "data": data}
    send({"id": request["id"], "result": result})
