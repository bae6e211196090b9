"""An Executa that runs CPython's own tests, from the folder that its config mounts at /suite."""

import importlib
import json
import sys
import traceback
import unittest

sys.path.append("/suite")
MANIFEST = {
    "name": "cpython",
    "display_name": "CPython's tests",
    "version": "1.0.0",
    "description": "Runs CPython's tests.",
    "tools": [
        {"name": name, "description": "See the source.", "parameters": []}
        for name in ("list", "run")
    ],
}
loaded = {}


def load(module):
    if module not in loaded:
        # The suite goes by the platform's name, and WASI usually has neither.
        importlib.import_module("test.support").has_socket_support = True
        importlib.import_module("test.support.threading_helper").can_start_thread = True
        suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
        loaded[module] = {test.id().removeprefix("test."): test for test in flatten(suite)}
    return loaded[module]


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def run(module, name):
    result = unittest.TestResult()
    unittest.TestSuite([load(module)[name]]).run(result)
    problems = [text for _, text in result.errors + result.failures]
    return {"problem": "\n".join(problems + [f"skipped: {why}" for _, why in result.skipped])}


def answer(tool, arguments):
    try:
        return run(**arguments) if tool == "run" else {"names": list(load(**arguments))}
    except Exception:
        return {"names": [], "problem": traceback.format_exc()}


def main():
    frames, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        request = json.loads(line)
        result = MANIFEST if request["method"] == "describe" else {}
        if request["method"] == "invoke":
            params = request["params"]
            result = {"success": True, "data": answer(params["tool"], params["arguments"])}
        frame = {"jsonrpc": "2.0", "id": request["id"], "result": result}
        print(json.dumps(frame), file=frames, flush=True)


main()
