"""Clocks that count from the start of the program, which the C library takes to be the build."""

import os
import sys
import time

from ..patching import extend, extend_os

NANOSECONDS = 1e9

_started = 0


def install() -> None:
    extend(time, process_time, process_time_ns)
    extend_os(times)


def start() -> None:
    global _started
    _started = time.monotonic_ns()
    if logging := sys.modules.get("logging"):
        vars(logging)["_startTime"] = time.time_ns()


def process_time_ns() -> int:
    """WASI has no clock of processor time, so waiting counts too."""
    return time.monotonic_ns() - _started


def process_time() -> float:
    return process_time_ns() / NANOSECONDS


def times() -> os.times_result:
    return os.times_result((process_time(), 0.0, 0.0, 0.0, time.monotonic()))
