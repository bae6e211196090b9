"""Stdin, stdout and stderr as the pipes that they are under Anna."""

import errno
import stat
from posix import close, read, write

from .. import waiting
from .descriptors import Endpoint, error

NUMBERS = range(3)


class StandardStream(Endpoint):
    file_type = stat.S_IFIFO

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number
        self.is_stdin = number == 0

    def can_read(self) -> bool:
        return self.is_stdin and waiting.is_stdin_ready()

    def can_write(self) -> bool:
        """The host holds a write back only while Anna is far behind."""
        return True

    def before_blocking_read(self) -> None:
        if not self.is_stdin:
            raise error(errno.EBADF)

    def read(self, size: int, *, peek: bool = False) -> bytes:
        return read(self.number, size)

    def write(self, data: memoryview) -> int:
        # WASI takes a few kilobytes at a time, where a pipe would take all.
        written = 0
        while written < len(data):
            written += write(self.number, data[written:])
        return written

    def close(self) -> None:
        close(self.number)
