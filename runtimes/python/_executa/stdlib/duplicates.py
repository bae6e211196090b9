"""`os.dup` and `os.dup2` for files. `_executa.net` has them for streams, pipes and sockets."""

import errno
import os
import posix
import stat
from contextlib import ExitStack

import _executa_native

from ..net import descriptors, files, os_calls, standard_streams
from ..patching import extend


class _File(descriptors.Endpoint):
    """A file in the place of a stream, as after `dup2(log, 2)`."""

    file_type = stat.S_IFREG

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def can_read(self) -> bool:
        return True

    def can_write(self) -> bool:
        return True

    def read(self, size: int, *, peek: bool = False) -> bytes:
        return posix.read(self._number, size)

    def write(self, data: memoryview) -> int:
        return posix.write(self._number, data)

    def close(self) -> None:
        posix.close(self._number)


def install() -> None:
    extend(os, dup, dup2)


def dup(fd: int, /) -> int:
    if fd in descriptors.table:
        return os_calls._dup(fd)
    posix.fstat(fd)
    return _executa_native.duplicate(fd)


def dup2(fd: int, fd2: int, inheritable: bool = True) -> int:
    if fd in descriptors.table:
        os_calls._dup2(fd, fd2)
    elif fd2 in descriptors.table:
        descriptors.add(_File(dup(fd)), fd2)
        files.reroute_standard_file(fd2)
    else:
        _dup2_file(fd, fd2)
    # The stream that was there may have been closed, and the next file must not get its number.
    if fd2 in standard_streams.NUMBERS and not _is_open(fd2):
        posix.open(os.devnull, os.O_RDWR)
    return fd2


def _dup2_file(fd: int, fd2: int) -> None:
    if not 0 <= fd2 < descriptors.FIRST_NUMBER:
        raise descriptors.error(errno.EBADF)
    with ExitStack() as spare:
        # libc chooses the numbers, so a free one is reached by taking those before it.
        while (copy := dup(fd)) != fd2:
            spare.callback(posix.close, copy)
            if _is_open(fd2):
                _executa_native.exchange(copy, fd2)
                return


def _is_open(fd: int) -> bool:
    try:
        posix.fstat(fd)
    except OSError:
        return False
    return True
