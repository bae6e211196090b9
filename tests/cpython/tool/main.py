"""An Executa that runs CPython's own tests, from the folder that its config mounts at /suite."""

import importlib
import json
import lzma  # noqa: F401  # `build` cannot see what the suite imports.
import sqlite3  # noqa: F401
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


def prepare_the_suite():
    # It goes by the platform's name, and WASI usually has neither.
    importlib.import_module("test.support").has_socket_support = True
    importlib.import_module("test.support.threading_helper").can_start_thread = True
    # Its modules use these as they load, so without them none of their tests would run.
    importlib.import_module("test.support.socket_helper")._bind_nix_socket_error = "no such sockets"
    importlib.import_module("concurrent.futures").InterpreterPoolExecutor = NoInterpreters


class NoInterpreters:
    def __init__(self, *_, **__):
        raise unittest.SkipTest("there is one interpreter")


def load(module):
    if module not in loaded:
        prepare_the_suite()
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
