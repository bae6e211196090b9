"""The descriptors that WASI does not know: sockets, pipes and copies of the standard streams."""

import errno
import itertools
import os
import stat
from collections.abc import Sequence
from typing import NoReturn

#: Above any number that WASI gives to a file.
FIRST_NUMBER = 1024


class Endpoint:
    """What a descriptor refers to. No method waits."""

    file_type = stat.S_IFSOCK
    is_stdin = False

    def __init__(self) -> None:
        self.is_blocking = True
        self.references = 0

    def advance(self) -> None:
        """Takes in what the host has for it."""

    def pollables(self) -> Sequence[int]:
        """When one of these is ready, `advance` has work."""
        return ()

    def can_read(self) -> bool:
        raise NotImplementedError

    def can_write(self) -> bool:
        raise NotImplementedError

    def before_blocking_read(self) -> None:
        """A chance to end a wait that nothing else would."""

    def read(self, size: int, *, peek: bool = False) -> bytes:
        """Requires `can_read`."""
        raise NotImplementedError

    def write(self, data: memoryview) -> int:
        """Requires `can_write`. Gives the number of bytes taken."""
        raise NotImplementedError

    def shutdown(self, *, reading: bool, writing: bool) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.shutdown(reading=True, writing=True)


class _Table(dict[int, Endpoint]):
    def __missing__(self, number: int) -> NoReturn:
        raise error(errno.EBADF)


table = _Table()
#: Gives a descriptor's endpoint, or raises EBADF. Nearly every method of a socket calls it.
find = table.__getitem__
_numbers = itertools.count(FIRST_NUMBER)


def error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def add(endpoint: Endpoint, number: int | None = None) -> int:
    """Gives `endpoint` a descriptor, and closes whatever had that number."""
    number = next(_numbers) if number is None else number
    endpoint.references += 1
    if number in table:
        close(number)
    table[number] = endpoint
    return number


def close(number: int) -> None:
    endpoint = find(number)
    del table[number]
    endpoint.references -= 1
    if not endpoint.references:
        endpoint.close()


def take(buffer: bytearray, size: int, *, peek: bool = False) -> bytes:
    """The first `size` bytes of `buffer`, removed from it unless this is a peek."""
    if size >= len(buffer):
        data = bytes(buffer)
    else:
        with memoryview(buffer) as view:
            data = bytes(view[:size])
    if not peek:
        del buffer[:size]
    return data
