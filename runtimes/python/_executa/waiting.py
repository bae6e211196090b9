"""Waiting for several things at once, while other threads run."""

import struct
from collections.abc import Sequence

import _executa_native

#: A longer wait returns early, which callers allow for. It keeps deadlines within 64 bits.
LONGEST_WAIT_SECONDS = 1e9

#: Ends every `wait`. Call it before dropping a pollable that another thread may wait on.
notify = _executa_native.notify


def wait(pollables: Sequence[int], *, stdin: bool = False, timeout: float | None = None) -> None:
    """Returns once a pollable or stdin is ready, at the timeout, on `notify`, or sooner."""
    handles = [*pollables, _executa_native.stdin_pollable()] if stdin else pollables
    nanoseconds = -1 if timeout is None else int(max(0, min(timeout, LONGEST_WAIT_SECONDS)) * 1e9)
    _executa_native.wait(struct.pack(f"<{len(handles)}I", *handles), nanoseconds)


def give_way() -> None:
    """Lets another thread that can run do so."""
    _executa_native.wait(b"", 0)


def is_stdin_ready() -> bool:
    return _executa_native.is_ready(_executa_native.stdin_pollable())
