"""Tools that go too deep, start too much or never end."""

import ast
import functools
import json
import pickle
import sys
import threading

DEPTH = 100_000


def nested(wrap=lambda inner: [inner]):
    return functools.reduce(lambda inner, _: wrap(inner), range(DEPTH), None)


@functools.cache
def memoised(depth):
    return depth and memoised(depth - 1) + 1


def mapped(depth):
    return list(map(mapped, [depth + 1]))


def summed(depth):
    return sum(summed(depth + 1) for _ in "x")


class Link:
    def __init__(self, inner):
        self.inner = inner


class Endless:
    def __getattr__(self, name):
        return getattr(self, name)

    def __repr__(self):
        return repr([Endless()])

    def __eq__(self, other):
        return (Endless(),) == (other,)


RECURSIONS = {
    "loads": lambda: json.loads('{"a":' * DEPTH + "1" + "}" * DEPTH),
    "dumps": lambda: json.dumps(nested(lambda inner: {"a": inner})),
    "repr": lambda: repr(nested()),
    "compare": lambda: nested() == nested(),
    "pickle": lambda: pickle.dumps(nested()),
    "parse": lambda: ast.parse("1" + "+1" * DEPTH),
    "memoised": lambda: memoised(DEPTH),
    "mapped": lambda: mapped(0),
    "summed": lambda: summed(0),
    "attribute": lambda: Endless().name,
    "own_repr": lambda: repr(Endless()),
    "own_compare": lambda: Endless() == Endless(),
}


def recurse():
    """Gives the recursions that did not end in a RecursionError."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(10 * DEPTH)
    survivors = []
    for name, recursion in RECURSIONS.items():
        try:
            recursion()
            survivors.append(name)
        except RecursionError:
            pass
    sys.setrecursionlimit(limit)
    return survivors


def recurse_within_reason():
    nested(Link)
    return [memoised(900), len(json.dumps(json.loads("[" * 900 + "]" * 900)))]


def crowd(count):
    """Gives how many threads could start."""
    leave, threads = threading.Event(), []
    try:
        for _ in range(count):
            thread = threading.Thread(target=leave.wait)
            thread.start()
            threads.append(thread)
    except RuntimeError:
        pass
    leave.set()
    for thread in threads:
        thread.join()
    return len(threads)


def spin():
    print("spinning", file=sys.stderr, flush=True)
    while True:
        pass


def deadlock():
    lock = threading.Lock()
    with lock, lock:
        pass


TOOLS = {tool.__name__: tool for tool in (recurse, recurse_within_reason, crowd, spin, deadlock)}
