"""A tool that runs in an interpreter that counts. It does one kind of work, and answers with the counters."""

import contextlib
import importlib
import json
import sys
import unittest
from collections.abc import Callable

from work import WORK

COUNTER_BYTES = 4
# Nearly all counters stay 0, so they are skipped by this many.
PAGE = 256
ROUNDS = 200
MANIFEST = {
    "name": "training",
    "display_name": "Training",
    "version": "1.0.0",
    "description": "For Python's profile.",
    "tools": [{"name": "count", "description": "Runs some work, or a module of CPython's tests.", "parameters": []}],
}


def prepare(name: str, origin: str) -> Callable[[], object]:
    """Does what happens only once, such as compiling a test's source."""
    if work := WORK.get(name):
        work(origin)
        return lambda: [work(origin) for _ in range(ROUNDS)]
    tests = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(f"test.test_{name}"))
    return lambda: tests.run(unittest.TestResult())


def count(name: str, origin: str, counters: int) -> dict[int, int]:
    """Each counter that is not 0, by its number."""
    run, array = prepare(name, origin), bytearray(counters * COUNTER_BYTES)
    vars(sys)["_is_interned"](array)
    run()
    numbers, blank = memoryview(bytes(array)).cast("I"), bytes(PAGE * COUNTER_BYTES)
    used = (first for first in range(0, counters, PAGE) if numbers[first : first + PAGE].tobytes() != blank)
    return {number: runs for first in used for number, runs in enumerate(numbers[first : first + PAGE], first) if runs}


sys.path.append("/suite")
for line in sys.stdin:
    request = json.loads(line)
    result: object = MANIFEST
    if request["method"] == "invoke":
        with contextlib.redirect_stdout(sys.stderr):
            result = {"success": True, "data": count(**request["params"]["arguments"])}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
