"""The module `_bz2`."""

import operator
from typing import final

import _executa_bz2 as library

from .streams import Compressor, Decompressor, Stream

_STREAM_END = 4
_MEMORY_ERROR, _DATA_ERRORS = -3, (-4, -5)


class _Bzip2(Stream):
    _has_failed = False

    def _open(self, level: int) -> None:
        code, self._stream = library.open_stream(level)
        _check(code)

    def _step(self, data: memoryview, room: memoryview, finishes: bool) -> tuple[bool, int, int]:
        # libbz2 would go on from a broken state.
        if self._has_failed:
            raise ValueError("Decompressor is unusable after a previous error")
        # libbz2 takes a step that can do nothing for a mistake.
        if isinstance(self, Compressor) and not data and not finishes:
            return False, 0, 0
        code, read, written = library.step(self._stream, data, room, finishes)
        self._has_failed = code < 0
        _check(code)
        return code == _STREAM_END, read, written


@final
class BZ2Compressor(_Bzip2, Compressor):
    """Compresses data piece by piece, with blocks of `compresslevel` times 100 kB."""

    __module__ = "_bz2"

    def __init__(self, compresslevel: int = 9, /) -> None:
        if not 1 <= (level := operator.index(compresslevel)) <= 9:
            raise ValueError("compresslevel must be between 1 and 9")
        self._open(level)


@final
class BZ2Decompressor(_Bzip2, Decompressor):
    """Decompresses one stream piece by piece."""

    __module__ = "_bz2"

    def __init__(self) -> None:
        self._open(0)


def _check(code: int) -> None:
    if code == _MEMORY_ERROR:
        raise MemoryError
    if code in _DATA_ERRORS:
        raise OSError("Invalid data stream")
    if code < 0:
        raise OSError(f"Unrecognized error from libbzip2: {code}")
