"""Runs CPython's tests of what the runtime adds, in the sandbox, against a list of passing ones.

Usage: run.py HOST SUITE_FOLDER [--update]

With --update it runs them all, prints why each of the others fails, and rewrites the list.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

HERE = Path(__file__).resolve().parent
PASSING = HERE / "passing.txt"
MODULES = ["test_thread", "test_threading", "test_threading_local", "test_queue"]
MODULES += ["test_bz2", "test_lzma"]
PACKAGES = ["test_concurrent_futures", "test_asyncio", "test_sqlite3"]
# Most of the tests wait, so more hosts run than there are cores.
HOSTS = 3
# Some of them race against a clock, and may lose on a busy machine.
ATTEMPTS = 3
# A slower test is left off the list. One that is on it gets far longer.
LISTED_SECONDS, PATIENCE_SECONDS = 6, 180
# Debian moves to each new CPython 3.14, which renames a few tests.
MAX_MISSING_SHARE = 0.05
# This tests a later fix of a memory fault. In CPython 3.14.0 it passes, and later tests crash.
DAMAGING = "test_register_task_resurrection"
CONFIG = """
[modules.cpython]
path = "cpython.wasm"
cwd = "/tmp"
threads = true
memory = "1GiB"
mounts = [{{ host = {suite}, guest = "/suite" }}]
"""


class Host:
    def __init__(self, command):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def invoke(self, tool, seconds, **arguments):
        context = {"deadline_ms": int((time.time() + seconds) * 1000)}
        params = {"tool": tool, "arguments": arguments, "context": context}
        request = {"jsonrpc": "2.0", "id": 1, "method": "invoke", "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        response = json.loads(self.process.stdout.readline())
        if "result" in response:
            return response["result"]["data"]
        return {"names": [], "problem": response["error"]["message"]}


def run_module(command, module, wanted):
    """Gives each test's problem, or "". With no `wanted`, runs all."""
    host, problems = Host(command), {}

    def load():
        return host.invoke("list", PATIENCE_SECONDS, module=f"test.{module}")

    if "problem" in (listed := load()):
        problems = dict.fromkeys(wanted or [module], listed["problem"])
    seconds, attempts = (PATIENCE_SECONDS, ATTEMPTS) if wanted else (LISTED_SECONDS, 1)
    for name in listed["names"]:
        if name.endswith(DAMAGING) or (wanted and name not in wanted):
            continue
        for _ in range(attempts):
            outcome = host.invoke("run", seconds, module=f"test.{module}", name=name)
            problems[name] = outcome["problem"]
            if not problems[name]:
                break
            if not wanted:
                print(f"{name}: {problems[name].splitlines()[-1]}", flush=True)
            # The instance may have ended, and loading is not part of a test's time.
            load()
    host.process.communicate()
    return problems


def read_list():
    """Each line has a module, a class, and its passing tests without their prefix `test`."""
    passing = {}
    for module, group, *tests in map(str.split, PASSING.read_text().splitlines()):
        passing.setdefault(module, set()).update(f"{group}.test{test}" for test in tests)
    return passing


def write_list(results):
    lines = []
    for module, problems in results.items():
        passed = sorted(name.rpartition(".test")[::2] for name in problems if not problems[name])
        for group, tests in groupby(passed, key=lambda parts: parts[0]):
            lines.append(" ".join([module, group, *(test for _, test in tests)]))
    PASSING.write_text("\n".join(lines) + "\n")


def main():
    host, suite = (Path(argument).resolve() for argument in sys.argv[1:3])
    is_updating = "--update" in sys.argv
    if is_updating:
        found = (path for name in PACKAGES for path in (suite / "test" / name).glob("test_*.py"))
        wanted = dict.fromkeys(MODULES + sorted(f"{it.parent.name}.{it.stem}" for it in found))
    else:
        wanted = read_list()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EXECUTA_WASM_STATE_DIR"] = f"{folder}/state"
        project = Path(shutil.copytree(HERE / "tool", f"{folder}/tool"))
        config = CONFIG.format(suite=json.dumps(str(suite)))
        (project / "executa-wasm.toml").write_text(config)
        subprocess.run([host, "build", project], check=True)
        with ThreadPoolExecutor(HOSTS) as pool:
            runs = pool.map(lambda it: run_module([host, "run", project], *it), wanted.items())
            results = dict(zip(wanted, runs, strict=True))

    problems = {name: problem for found in results.values() for name, problem in found.items()}
    failed = {name: problem for name, problem in problems.items() if problem}
    for name, problem in failed.items():
        if not is_updating or name in wanted:
            print(f"{name}: {problem}")
    print(f"{len(problems) - len(failed)} of {len(problems)} of CPython's tests pass")
    if is_updating:
        write_list(results)
    elif failed or len(problems) < sum(map(len, wanted.values())) * (1 - MAX_MISSING_SHARE):
        sys.exit("Each test in passing.txt must exist and pass; `make cpython-list` rewrites it.")


main()
