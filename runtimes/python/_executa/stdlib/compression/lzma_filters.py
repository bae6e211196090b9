"""The filters of `lzma`, as a program gives them and as the library takes them."""

import operator
import struct
from collections.abc import Mapping, Sequence

import _executa_lzma as library

FILTER_LZMA1, FILTER_LZMA2, FILTER_DELTA = 0x4000000000000001, 0x21, 3
FILTER_X86, FILTER_POWERPC, FILTER_IA64, FILTER_ARM, FILTER_ARMTHUMB, FILTER_SPARC = range(4, 10)
PRESET_DEFAULT = 6
MAX_FILTERS = 4

#: An id and eight options, as `recipes/compression/lzma.c` reads them.
_RECORD = struct.Struct("<Q8I")
_LZMA_OPTIONS = ("dict_size", "lc", "lp", "pb", "mode", "nice_len", "mf", "depth")
_MEMORY_ERROR = 5
#: The library's codes for a success, with or without a notice.
_SUCCESSES = (0, 1, 2, 4)
_MESSAGES = {
    3: "Unsupported integrity check",
    6: "Memory usage limit exceeded",
    7: "Input format not supported by decoder",
    8: "Invalid or unsupported options",
    9: "Corrupt input data",
    10: "Insufficient buffer space",
    11: "Internal error",
}

type Filter = Mapping[str, int]


class LZMAError(Exception):
    """liblzma refused the data or the options."""

    __module__ = "_lzma"


def check(code: int) -> None:
    if code == _MEMORY_ERROR:
        raise MemoryError
    if code not in _SUCCESSES:
        raise LZMAError(_MESSAGES.get(code, f"Unrecognized error from liblzma: {code}"))


def unsigned(value: int, bits: int) -> int:
    if (number := operator.index(value)) < 0:
        raise ValueError("Cannot convert negative int")
    if number >> bits:
        raise OverflowError(f"Python int too large for C uint{bits}_t")
    return number


def pack(filters: Sequence[Filter]) -> bytes:
    if isinstance(filters, Mapping):
        raise TypeError(f"{type(filters).__name__} is not a sequence")
    if len(filters) > MAX_FILTERS:
        raise ValueError(f"Too many filters - liblzma supports a maximum of {MAX_FILTERS}")
    return b"".join(_pack(filters[at]) for at in range(len(filters)))


def encode_properties(filter: Filter, /) -> bytes:
    code, properties = library.encode_properties(_pack(filter))
    check(code)
    return properties


def decode_properties(filter_id: int, encoded_props: bytes, /) -> dict[str, int]:
    number = unsigned(filter_id, 64)
    code, values = library.decode_properties(number, bytes(memoryview(encoded_props)))
    check(code)
    options = dict(zip(_defaults({"id": number})[1], values, strict=False))
    stored = {FILTER_LZMA1: ("lc", "lp", "pb", "dict_size"), FILTER_LZMA2: ("dict_size",)}
    return {"id": number} | {name: options[name] for name in stored.get(number, options)}


def _pack(spec: Filter) -> bytes:
    if not hasattr(spec, "__getitem__"):
        raise TypeError("Filter specifier must be a dict or dict-like object")
    try:
        number = unsigned(spec["id"], 64)
    except KeyError:
        raise ValueError('Filter specifier must have an "id" entry') from None
    kind, options = _defaults(spec)
    given = {name: spec[name] for name in spec.keys() - {"id", "preset" if kind == "LZMA" else ""}}
    if not given.keys() <= options.keys():
        raise ValueError(f"Invalid filter specifier for {kind} filter")
    values = [unsigned(value, 32) for value in (options | given).values()]
    return _RECORD.pack(number, *values, *[0] * (len(_LZMA_OPTIONS) - len(values)))


def _defaults(spec: Filter) -> tuple[str, dict[str, int]]:
    """The kind of filter, and all its options."""
    if spec["id"] in (FILTER_LZMA1, FILTER_LZMA2):
        preset = unsigned(spec.get("preset", PRESET_DEFAULT), 32)
        code, values = library.preset(preset)
        if code:
            raise LZMAError(f"Invalid compression preset: {preset}")
        return "LZMA", dict(zip(_LZMA_OPTIONS, values, strict=True))
    if spec["id"] == FILTER_DELTA:
        return "delta", {"dist": 1}
    if FILTER_X86 <= spec["id"] <= FILTER_SPARC:
        return "BCJ", {"start_offset": 0}
    raise ValueError(f"Invalid filter ID: {spec['id']}")
