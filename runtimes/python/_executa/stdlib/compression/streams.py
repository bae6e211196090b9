"""What the compressors and decompressors of both libraries do alike."""

import operator
import sys
from collections.abc import Buffer
from typing import NoReturn

#: No thread switches between a step and the copy of what it wrote, so all share it.
_OUTPUT = memoryview(bytearray(64 << 10))


class Stream:
    """Has `_step`, which its library's classes define."""

    def _step(self, data: memoryview, room: memoryview, finishes: bool) -> tuple[bool, int, int]:
        """Gives whether the stream has ended, and how many bytes were read and written."""
        raise NotImplementedError

    def _run(self, data: memoryview, limit: int, finishes: bool) -> tuple[bytes, memoryview, bool]:
        """Gives the output, the input that is left, and whether the stream has ended."""
        chunks: list[bytes] = []
        while True:
            room = _OUTPUT[:limit]
            has_ended, read, written = self._step(data, room, finishes)
            chunks.append(bytes(room[:written]))
            data, limit = data[read:], limit - written
            is_drained = not data and written < len(room) and not finishes
            if has_ended or is_drained or not limit:
                return b"".join(chunks), data, has_ended

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"cannot pickle '{self.__module__}.{type(self).__name__}' object")


class Compressor(Stream):
    _is_flushed = False

    def compress(self, data: Buffer, /) -> bytes:
        view = _bytes_of(data)
        if self._is_flushed:
            raise ValueError("Compressor has been flushed")
        return self._run(view, sys.maxsize, False)[0] if view else b""

    def flush(self) -> bytes:
        if self._is_flushed:
            raise ValueError("Repeated call to flush()")
        self._is_flushed = True
        return self._run(memoryview(b""), sys.maxsize, True)[0]


class Decompressor(Stream):
    eof = False
    needs_input = True
    unused_data = b""
    _unread = memoryview(b"")

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        view, limit = _bytes_of(data), operator.index(max_length)
        if self.eof:
            raise EOFError("End of stream already reached")
        is_callers = bool(view) and not self._unread
        if self._unread:
            view = memoryview(b"".join([self._unread, view])) if view else self._unread
        self.needs_input = False
        output, rest, self.eof = self._run(view, limit if limit >= 0 else sys.maxsize, False)
        self.needs_input = not self.eof and not rest and len(output) != limit
        self.unused_data = bytes(rest) if self.eof else b""
        # The caller may change its buffer.
        self._unread = memoryview(bytes(rest)) if is_callers else rest
        return output


def _bytes_of(data: Buffer) -> memoryview:
    view = memoryview(data)
    return view.cast("B") if view.nbytes else memoryview(b"")
