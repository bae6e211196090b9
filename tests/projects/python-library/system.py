import concurrent.futures
import copy
import getpass
import grp
import importlib
import inspect
import logging
import mmap
import multiprocessing.pool
import multiprocessing.shared_memory
import os
import pickle
import platform
import pwd
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import termios
import time
import uuid
import warnings
from pathlib import Path

from outcomes import outcome

# These act when imported, or need a screen, an installation, or a library that is not there.
NOT_IMPORTED = """
    antigravity this curses idlelib readline tkinter turtle turtledemo ensurepip pydoc_data venv
    bz2 lzma ctypes msvcrt nt winreg winsound
"""


def every_module():
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(sys.stdlib_module_names - set(NOT_IMPORTED.split())):
            if not name.startswith("_") and isinstance(outcome(importlib.import_module, name), str):
                yield name


def identity():
    user = pwd.getpwuid(os.getuid())
    yield pwd.getpwnam(user.pw_name) == user, grp.getgrgid(os.getgid()).gr_gid == os.getegid()
    yield Path().owner() == user.pw_name, os.path.expanduser(f"~{user.pw_name}") == user.pw_dir
    yield outcome(pwd.getpwnam, "no such user"), os.chown(".", os.getuid(), -1)
    names = getpass.getuser(), platform.system(), platform.platform(), platform.node()
    yield all(names), os.cpu_count() > 0, multiprocessing.cpu_count() > 0
    yield [outcome(os.waitstatus_to_exitcode, status) for status in (0, 9, 256, 0x8B)]
    yield [make().version for make in (uuid.uuid1, uuid.uuid4, uuid.uuid7)]


def functions_behave_as_built_in_ones():
    for function in (os.getpid, time.strftime, sqlite3.connect):
        holder = type("Holder", (), {"function": function})()
        yield copy.deepcopy(function) is function, pickle.loads(pickle.dumps(function)) is function
        yield function.__name__, inspect.ismethod(holder.function)


def signals():
    seen = []
    before = signal.signal(signal.SIGTERM, lambda number, _: seen.append(number))
    os.kill(os.getpid(), signal.SIGTERM)
    signal.raise_signal(signal.SIGTERM)
    signal.signal(signal.SIGTERM, before)
    yield seen, signal.alarm(0), os.kill(os.getpid(), 0), outcome(os.kill, 2**30, 0)


def no_terminal_and_no_child():
    yield outcome(termios.tcgetattr, 0), outcome(os.get_terminal_size), outcome(os.wait)
    yield outcome(subprocess.run, ["no-such-program"]), shutil.which("no-such-program")


def locks_of_multiprocessing():
    context = multiprocessing.get_context("fork")
    lock, again = context.Lock(), context.RLock()
    with lock, again, again:
        yield lock.acquire(False), lock.acquire(timeout=0.001)
    yield outcome(lock.release), outcome(again.release), context.Semaphore(2).get_value()


def sandbox_thread_pool():
    with multiprocessing.pool.ThreadPool(2) as pool:
        yield pool.map(abs, [-1, -2])


def sandbox_refusals():
    """Yields each attempt that does not end in `OSError`."""
    attempts = {
        "run": lambda: subprocess.run(["git", "secret"], capture_output=True),
        "shell": lambda: subprocess.check_output("git secret", shell=True),
        "system": lambda: os.system("true"),
        "popen": lambda: os.popen("true"),
        "fork": os.fork,
        "exec": lambda: os.execvp("true", ["true"]),
        "process": lambda: multiprocessing.Process(target=print).start(),
        "pool": lambda: multiprocessing.Pool(2),
        "executor": lambda: concurrent.futures.ProcessPoolExecutor().submit(print),
        "manager": multiprocessing.Manager,
        "shared_memory": lambda: multiprocessing.shared_memory.SharedMemory(create=True, size=1),
        "alarm": lambda: signal.alarm(1),
        "usage": lambda: resource.getrusage(resource.RUSAGE_SELF),
        "mmap": lambda: mmap.mmap(-1, 10),
        "disk": lambda: shutil.disk_usage("."),
        "chown": lambda: os.chown(".", 0, 0),
    }
    for name, attempt in attempts.items():
        try:
            yield name, attempt()
        except OSError:
            pass
        except Exception as error:
            yield name, error


def sandbox_clocks():
    """No clock began before the instance's monotonic one."""
    logged = logging.makeLogRecord({}).relativeCreated / 1000
    yield [0 < each < time.monotonic() for each in (logged, time.process_time(), os.times().user)]
    yield tempfile.gettempdir()


def sandbox_chances():
    yield random.random()
    yield random.Random().random()
    yield uuid.getnode()
    yield uuid.uuid4()
    yield os.getpid()
    yield os.getcwd()
    yield sqlite3.Connection(":memory:").execute("select random()").fetchone()
