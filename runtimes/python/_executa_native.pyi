"""The functions of the library in `native/`."""

from collections.abc import Callable
from sqlite3 import Connection

def wait(handles: bytes, nanoseconds: int, /) -> None:
    """Runs other threads until a pollable is ready, `notify`, or the time, if not negative."""

def notify() -> None:
    """Ends every `wait`."""

def append_field(handle: int, name: bytes, value: bytes, /) -> bool:
    """Adds a header to a `fields`, unless the host rejects it."""

def write_stream(handle: int, content: bytes, /) -> None:
    """Writes what `check-write` allowed. After a failure, that says the stream is closed."""

def stdin_pollable() -> int: ...
def is_ready(handle: int, /) -> bool: ...
def memory(address: int, size: int, /) -> memoryview: ...
def on_local_time(localtime: Callable[[int, int], None], mktime: Callable[[int], int], /) -> None:
    """Sets what libc's `localtime_r` and `mktime` call. An exception is their failure."""

def limit_recursion() -> None:
    """Fits the current thread's limit to the stack that this host gives."""

def keep_small_blocks() -> None:
    """From here on, small blocks that are freed serve the next requests."""

def can_start_threads() -> bool: ...
def repair_files(any_file: int, /) -> None:
    """Mends the functions that all files share, which it finds through this descriptor."""

def duplicate(descriptor: int, /) -> int:
    """A new descriptor of the same open file, or -1."""

def exchange(one: int, other: int, /) -> None:
    """Swaps what two open descriptors refer to."""

def status_flags(descriptor: int, /) -> int:
    """What `fcntl` gives for `F_GETFL`, or -1."""

def set_permissions(inode: int, permissions: int, /) -> None: ...
def umask(mask: int, /) -> int: ...
def repair_sqlite(any_connection: Connection, /) -> None: ...
def sha2_block(work: int, state_size: int, /) -> None: ...
def pbkdf2_rounds(work: int, state_size: int, rounds: int, /) -> None: ...
def scrypt_mix(work: int, block_size: int, cost: int, /) -> None: ...
