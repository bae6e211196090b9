"""The module `_lzma`."""

import operator
from collections.abc import Sequence
from typing import final

import _executa_lzma as _library

from . import lzma_filters as _filters
from . import streams as _streams
from .lzma_filters import (  # noqa: F401
    FILTER_ARM,
    FILTER_ARMTHUMB,
    FILTER_DELTA,
    FILTER_IA64,
    FILTER_LZMA1,
    FILTER_LZMA2,
    FILTER_POWERPC,
    FILTER_SPARC,
    FILTER_X86,
    PRESET_DEFAULT,
    LZMAError,
)

FORMAT_AUTO, FORMAT_XZ, FORMAT_ALONE, FORMAT_RAW = range(4)
CHECK_NONE, CHECK_CRC32, CHECK_CRC64, CHECK_SHA256 = 0, 1, 4, 10
CHECK_ID_MAX, CHECK_UNKNOWN = 15, 16
MF_HC3, MF_HC4, MF_BT2, MF_BT3, MF_BT4 = 3, 4, 18, 19, 20
MODE_FAST, MODE_NORMAL = 1, 2
PRESET_EXTREME = 1 << 31

_STREAM_END, _NO_PROGRESS = 1, 10
_TELLS_CHECK = (2, 4)
_ANY_MEMORY = 2**64 - 1

_encode_filter_properties = _filters.encode_properties
_decode_filter_properties = _filters.decode_properties


def is_check_supported(check_id: int, /) -> bool:
    """Whether data can be protected by this kind of checksum."""
    return operator.index(check_id) in (CHECK_NONE, CHECK_CRC32, CHECK_CRC64, CHECK_SHA256)


class _Lzma(_streams.Stream):
    check: int

    def _open(self, format: int, filters: bytes, check_or_memory: int) -> None:
        compresses = isinstance(self, _streams.Compressor)
        if not (FORMAT_XZ if compresses else FORMAT_AUTO) <= format <= FORMAT_RAW:
            raise ValueError(f"Invalid container format: {format}")
        code, self._stream = _library.open_stream(compresses, format, filters, check_or_memory)
        _filters.check(code)

    def _step(self, data: memoryview, room: memoryview, finishes: bool) -> tuple[bool, int, int]:
        code, read, written = _library.step(self._stream, data, room, finishes)
        if code in _TELLS_CHECK:
            self.check = _library.check_of(self._stream)
        if code != _NO_PROGRESS or (data and room):
            _filters.check(code)
        return code == _STREAM_END, read, written


@final
class LZMACompressor(_Lzma, _streams.Compressor):
    """Compresses data piece by piece, as a preset or a chain of filters says."""

    __module__ = "_lzma"

    def __init__(
        self,
        format: int = FORMAT_XZ,
        check: int = -1,
        preset: int | None = None,
        filters: Sequence[_filters.Filter] | None = None,
    ) -> None:
        format, check = operator.index(format), operator.index(check)
        if format != FORMAT_XZ and check not in (-1, CHECK_NONE):
            raise ValueError("Integrity checks are only supported by FORMAT_XZ")
        if preset is not None and filters is not None:
            raise ValueError("Cannot specify both preset and filter chain")
        if filters is None:
            if format == FORMAT_RAW:
                raise ValueError("Must specify filters for FORMAT_RAW")
            kind = FILTER_LZMA1 if format == FORMAT_ALONE else FILTER_LZMA2
            filters = [{"id": kind, "preset": PRESET_DEFAULT if preset is None else preset}]
        packed = _filters.pack(filters)
        if format == FORMAT_ALONE and [spec["id"] for spec in filters] != [FILTER_LZMA1]:
            raise ValueError(
                "Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter"
            )
        self._open(format, packed, CHECK_CRC64 if check == -1 else check)


@final
class LZMADecompressor(_Lzma, _streams.Decompressor):
    """Decompresses one stream piece by piece."""

    __module__ = "_lzma"

    def __init__(
        self,
        format: int = FORMAT_AUTO,
        memlimit: int | None = None,
        filters: Sequence[_filters.Filter] | None = None,
    ) -> None:
        is_raw = (format := operator.index(format)) == FORMAT_RAW
        if is_raw and memlimit is not None:
            raise ValueError("Cannot specify memory limit with FORMAT_RAW")
        memory = _ANY_MEMORY if memlimit is None else _filters.unsigned(memlimit, 64)
        if is_raw and filters is None:
            raise ValueError("Must specify filters for FORMAT_RAW")
        if not is_raw and filters is not None:
            raise ValueError("Cannot specify filters except with FORMAT_RAW")
        self.check = CHECK_UNKNOWN if format in (FORMAT_AUTO, FORMAT_XZ) else CHECK_NONE
        self._open(format, b"" if filters is None else _filters.pack(filters), memory)


__all__ = [name for name in dir() if name.isupper() and not name.startswith("_")]
__all__ += ["LZMACompressor", "LZMADecompressor", "LZMAError", "is_check_supported"]
