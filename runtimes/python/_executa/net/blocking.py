"""Waits for endpoints, and moves them on meanwhile."""

import errno
import time
from collections.abc import Buffer, Callable, Collection

from .. import waiting
from .descriptors import Endpoint, error
from .slots import STALL_SECONDS, slots


def until[T](check: Callable[[], T], endpoints: Collection[Endpoint], timeout: float | None) -> T:
    """The first true result of `check`, or its last when the time is up.

    Other threads get a turn before it gives up, so a loop that polls does not starve them.
    """
    deadline = time.monotonic() + timeout if timeout else None
    is_driver, is_over = False, timeout == 0
    if is_over:
        waiting.give_way()
    try:
        while True:
            for endpoint in endpoints:
                endpoint.advance()
            if slots.queue and (is_driver or not slots.is_driven):
                is_driver = True
                slots.drive()
            elif is_driver:
                is_driver = False
                slots.stop_driving()
            if (found := check()) or is_over:
                return found
            left = None if deadline is None else max(deadline - time.monotonic(), 0)
            is_over = left == 0
            _wait(endpoints, left, is_driver)
    finally:
        if is_driver:
            slots.stop_driving()


def _wait(endpoints: Collection[Endpoint], timeout: float | None, is_driver: bool) -> None:
    pollables, stdin = slots.pollables() if is_driver else [], False
    if is_driver:
        timeout = STALL_SECONDS if timeout is None else min(timeout, STALL_SECONDS)
    for endpoint in endpoints:
        stdin |= endpoint.is_stdin
        if not is_driver:
            pollables += endpoint.pollables()
    waiting.wait(pollables, stdin=stdin, timeout=timeout)


def _require(check: Callable[[], bool], endpoint: Endpoint, timeout: float | None) -> None:
    if not check() and not until(check, (endpoint,), timeout):
        raise error(errno.EAGAIN) if timeout == 0 else TimeoutError("timed out")


def read(endpoint: Endpoint, size: int, timeout: float | None, *, peek: bool = False) -> bytes:
    """As for a socket, a timeout of 0 means non-blocking."""
    if size == 0:
        return b""
    if timeout != 0:
        endpoint.before_blocking_read()
    _require(endpoint.can_read, endpoint, timeout)
    return endpoint.read(size, peek=peek)


def write(endpoint: Endpoint, data: Buffer, timeout: float | None) -> int:
    """Writes all of `data` if there is no timeout, and otherwise at least one byte."""
    if type(data) is bytes:
        # Nothing can resize it, so a view that a traceback keeps does no harm.
        return _write_view(endpoint, memoryview(data), timeout)
    with memoryview(data) as given, given.cast("B") as view:
        return _write_view(endpoint, view, timeout)


def _write_view(endpoint: Endpoint, view: memoryview, timeout: float | None) -> int:
    if not view:
        return 0
    _require(endpoint.can_write, endpoint, timeout)
    written = endpoint.write(view)
    while written < len(view) and (timeout is None or not written):
        _require(endpoint.can_write, endpoint, timeout)
        with view[written:] as rest:
            written += endpoint.write(rest)
    return written


def write_all(endpoint: Endpoint, data: Buffer, timeout: float | None) -> None:
    """The timeout is for the whole."""
    began = time.monotonic()
    with memoryview(data) as given, given.cast("B") as view:
        written, left = 0, timeout
        while written < len(view):
            if timeout and (left := timeout - (time.monotonic() - began)) <= 0 < written:
                raise TimeoutError("timed out")
            with view[written:] as rest:
                written += write(endpoint, rest, left if written else timeout)


def read_into(buffer: Buffer, size: int, source: Callable[[int], bytes]) -> int:
    """Fills up to `size` bytes of `buffer`, or all of it for 0, with one call of `source`."""
    with memoryview(buffer) as given, given.cast("B") as view:
        if view.readonly:
            raise TypeError("the buffer must be a read-write bytes-like object")
        data = source(min(size, len(view)) or len(view))
        view[: len(data)] = data
        return len(data)
