"""`select.select` and `select.poll`."""

import errno
import os
import select
from collections.abc import Iterable
from select import POLLIN, POLLNVAL, POLLOUT, POLLPRI
from typing import Protocol

from .. import waiting
from ..patching import replace_builtins
from . import blocking, descriptors, pipes
from .slots import slots


class HasFileno(Protocol):
    def fileno(self) -> int: ...


type File = int | HasFileno


def _number(file: File) -> int:
    if type(file) is int and file >= 0:
        return file
    if not isinstance(file, int) and not hasattr(file, "fileno"):
        raise TypeError("argument must be an int, or have a fileno() method.")
    number = file if isinstance(file, int) else file.fileno()
    if number < 0:
        raise ValueError(f"file descriptor cannot be a negative integer ({number})")
    return number


def _events(number: int, wanted: int) -> int:
    if endpoint := descriptors.table.get(number):
        is_readable = wanted & POLLIN and endpoint.can_read()
        is_writable = wanted & POLLOUT and endpoint.can_write()
        return (POLLIN if is_readable else 0) | (POLLOUT if is_writable else 0)
    try:
        os.fstat(number)
    except OSError:
        return POLLNVAL
    return wanted & (POLLIN | POLLOUT)  # A file is always ready.


def _poll(wanted: dict[int, int], timeout: float | None) -> list[tuple[int, int]]:
    if timeout != 0 or slots.queue:
        return _wait(wanted, timeout)
    # Before each request, a client asks this of every connection that it keeps.
    asked, found = wanted.copy(), []
    waiting.give_way()
    for number in asked:
        if endpoint := descriptors.table.get(number):
            endpoint.advance()
        if events := _events(number, asked[number]):
            found.append((number, events))
    return found


def _wait(wanted: dict[int, int], timeout: float | None) -> list[tuple[int, int]]:
    def check() -> list[tuple[int, int]]:
        return [(number, found) for number, mask in asked if (found := _events(number, mask))]

    asked = list(wanted.items())
    endpoints = [
        endpoint
        for number, mask in asked
        if (endpoint := descriptors.table.get(number)) and (mask & POLLIN or not endpoint.is_stdin)
    ]
    return blocking.until(check, endpoints, timeout)


def _select(
    reading: Iterable[File],
    writing: Iterable[File],
    exceptional: Iterable[File],
    timeout: float | None = None,
    /,
) -> tuple[list[File], ...]:
    if timeout is not None and timeout < 0:
        raise ValueError("timeout must be non-negative")
    groups = [
        (event, [(file, _number(file)) for file in files])
        for event, files in ((POLLIN, reading), (POLLOUT, writing), (0, exceptional))
    ]
    wanted: dict[int, int] = {}
    for event, files in groups:
        for _, number in files:
            wanted[number] = wanted.get(number, 0) | event
    found = dict(_poll(wanted, timeout))
    if POLLNVAL in found.values():
        raise descriptors.error(errno.EBADF)
    return tuple(
        [file for file, number in files if found.get(number, 0) & event] for event, files in groups
    )


class Poll:
    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, file: File, events: int = POLLIN | POLLPRI | POLLOUT, /) -> None:
        self._wanted[_number(file)] = events

    def modify(self, file: File, events: int, /) -> None:
        if _number(file) not in self._wanted:
            raise descriptors.error(errno.ENOENT)
        self.register(file, events)

    def unregister(self, file: File, /) -> None:
        del self._wanted[_number(file)]

    def poll(self, milliseconds: float | None = None, /) -> list[tuple[int, int]]:
        if milliseconds is None or milliseconds < 0:
            return _poll(self._wanted, None)
        return _poll(self._wanted, milliseconds / 1000)


def install() -> None:
    replace_builtins(select, select=_select)
    vars(select).update(poll=Poll, PIPE_BUF=pipes.ATOMIC_BYTES)
