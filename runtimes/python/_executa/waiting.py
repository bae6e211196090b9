"""Waiting for several things at once, while other threads run."""

import struct
from collections.abc import Sequence
from typing import Protocol

import _executa_native

#: A longer wait returns early, which callers allow for. It keeps deadlines within 64 bits.
LONGEST_WAIT_SECONDS = 1e9


class Pollable(Protocol):
    @property
    def handle(self) -> int: ...


def wait(
    pollables: Sequence[Pollable], *, stdin: bool = False, timeout: float | None = None
) -> None:
    """Returns once a pollable or stdin is ready, at the timeout, on `notify`, or sooner."""
    handles = [pollable.handle for pollable in pollables]
    if stdin:
        handles.append(_executa_native.stdin_pollable())
    nanoseconds = -1 if timeout is None else int(max(0, min(timeout, LONGEST_WAIT_SECONDS)) * 1e9)
    _executa_native.wait(struct.pack(f"<{len(handles)}I", *handles), nanoseconds)


def notify() -> None:
    """Ends every `wait`. Call it before dropping a pollable that another thread may wait on."""
    _executa_native.notify()


def is_stdin_ready() -> bool:
    return _executa_native.is_ready(_executa_native.stdin_pollable())
