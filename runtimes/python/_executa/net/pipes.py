"""`os.pipe` and `socket.socketpair`: both ends are in this process."""

import errno
import stat
from dataclasses import dataclass, field

from .. import waiting
from .descriptors import Endpoint, error, take

PIPE_BYTES = 64 << 10
SOCKET_BYTES = 208 << 10
#: A write of up to this size is never split, so that several writers' messages stay whole.
ATOMIC_BYTES = 4096


@dataclass
class Channel:
    capacity: int
    unread: bytearray = field(default_factory=bytearray)
    has_reader: bool = True
    has_writer: bool = True

    @property
    def room(self) -> int:
        return self.capacity - len(self.unread)


class PipeEnd(Endpoint):
    def __init__(self, incoming: Channel | None, outgoing: Channel | None) -> None:
        super().__init__()
        self._incoming, self._outgoing = incoming, outgoing
        self.file_type = stat.S_IFSOCK if incoming and outgoing else stat.S_IFIFO

    def can_read(self) -> bool:
        if channel := self._incoming:
            return bool(channel.unread) or not (channel.has_writer and channel.has_reader)
        # This is how asyncio learns that a pipe's reader has gone.
        return self._outgoing is not None and not self._outgoing.has_reader

    def can_write(self) -> bool:
        channel = self._outgoing
        if channel is None or not (channel.has_reader and channel.has_writer):
            return True
        return channel.room >= ATOMIC_BYTES

    def before_blocking_read(self) -> None:
        if self._incoming is None:
            raise error(errno.EBADF)

    def read(self, size: int, *, peek: bool = False) -> bytes:
        if self._incoming is None:
            raise error(errno.EBADF)
        if self._incoming.room < ATOMIC_BYTES:
            waiting.notify()
        return take(self._incoming.unread, size, peek=peek)

    def write(self, data: memoryview) -> int:
        channel = self._outgoing
        if channel is None:
            raise error(errno.EBADF)
        if not (channel.has_reader and channel.has_writer):
            raise error(errno.EPIPE)
        piece = data[: channel.room]
        channel.unread += piece
        waiting.notify()
        return len(piece)

    def shutdown(self, *, reading: bool, writing: bool) -> None:
        if reading and self._incoming:
            self._incoming.has_reader = False
        if writing and self._outgoing:
            self._outgoing.has_writer = False
        waiting.notify()


def pipe() -> tuple[PipeEnd, PipeEnd]:
    channel = Channel(PIPE_BYTES)
    return PipeEnd(channel, None), PipeEnd(None, channel)


def socket_pair() -> tuple[PipeEnd, PipeEnd]:
    there, back = Channel(SOCKET_BYTES), Channel(SOCKET_BYTES)
    return PipeEnd(back, there), PipeEnd(there, back)
