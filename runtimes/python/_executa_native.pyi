"""The functions of the library in `native/`."""

from collections.abc import Callable
from sqlite3 import Connection

#: A pollable, a stream and its body. Until a response has come: a pollable, 0 and a future.
type Handles = tuple[int, int, int]

def wait(handles: bytes, nanoseconds: int, /) -> None:
    """Runs other threads until a pollable is ready, `notify`, or the time, if not negative."""

def notify() -> None:
    """Ends every `wait`."""

def new_request(
    method: bytes, is_tls: bool, authority: bytes, target: bytes, /, *headers: bytes
) -> int | None:
    """`headers` has each name and then its value. None if the host rejects a part."""

def open_upload(request: int, /) -> Handles | None:
    """If the host rejects the body's length, the request is dropped."""

def check_write(stream: int, /) -> int | None:
    """None once the stream is closed."""

def write_stream(stream: int, content: bytes, /) -> None:
    """Writes what `check_write` allowed. After a failure, that says the stream is closed."""

def close_upload(pollable: int, stream: int, body: int, is_whole: bool, /) -> None: ...
def send_request(request: int, /) -> Handles:
    """Takes the request over. Raises `ValueError` with an `error-code`'s index and its text."""

def flush() -> None:
    """Lets the host send what it has been given. No other thread runs meanwhile."""

def take_response(future: int, /) -> tuple[int, bytes, Handles]:
    """The status, headers and body, once the future is ready. Raises as `send_request` does.

    Each header is a CRLF and then a line, whose name is in Title-Case.
    """

def read_stream(stream: int, size: int, /) -> bytes | None:
    """None at the end. Raises `ValueError` with 0 and the failure's description."""

def close_response(pollable: int, stream: int, owner: int, /) -> None: ...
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
