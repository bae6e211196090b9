"""The functions of the library in `native/`."""

from collections.abc import Callable

def wait(handles: bytes, nanoseconds: int, /) -> None:
    """Runs other threads until a pollable is ready, `notify`, or the time, if not negative."""

def notify() -> None:
    """Ends every `wait`."""

def stdin_pollable() -> int: ...
def is_ready(handle: int, /) -> bool: ...
def memory(address: int, size: int, /) -> memoryview: ...
def on_local_time(localtime: Callable[[int, int], None], mktime: Callable[[int], int], /) -> None:
    """Sets what libc's `localtime_r` and `mktime` call. An exception is their failure."""

def limit_recursion() -> None:
    """Fits the current thread's limit to the stack that this host gives."""

def can_start_threads() -> bool: ...
