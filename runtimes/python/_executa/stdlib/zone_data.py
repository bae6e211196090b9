"""Time zones by name, for `zoneinfo` and for `TZ`, from the runtime's own database."""

import io
import os
import re
import struct
import zoneinfo
from datetime import UTC, timedelta, timezone, tzinfo
from typing import IO, Any

from .. import zones
from ..patching import extend

#: What the C library assumes of a POSIX zone that names a summer time and no rule for it.
DEFAULT_RULES = ",M3.2.0,M11.1.0"

_NAME = r"(?:[A-Za-z]{3,}|<[-+\w]{3,}>)"
_OFFSET = r"[-+]?\d+(?::\d+){0,2}"
#: A TZif block with no transitions, after which the rule in the file's last line holds always.
_EMPTY_BLOCK = struct.pack(">5s15x6ll2b4s", b"TZif2", 0, 0, 0, 0, 1, 4, 0, 0, 0, b"UTC")

_common: Any = vars(zoneinfo)["_common"]
_load_from_package = _common.load_tzdata
_installed_names = zoneinfo.available_timezones


def install() -> None:
    extend(_common, load_tzdata)
    extend(zoneinfo, available_timezones)


def start() -> None:
    if "PYTHONTZPATH" in os.environ:
        zoneinfo.reset_tzpath()


def load_tzdata(key: str) -> IO[bytes]:
    """`zoneinfo` asks this once it has found no file."""
    data = zones.read(key)
    return _load_from_package(key) if data is None else io.BytesIO(data)


def available_timezones() -> set[str]:
    return {*zones.names(), *_installed_names()}


def from_variable(value: str) -> tzinfo:
    """The zone that a value of `TZ` means. As in the C library, a bad one has UTC's time."""
    value = value.removeprefix(":")
    if data := zones.read(value.rpartition("/zoneinfo/")[2]):
        return zoneinfo.ZoneInfo.from_file(io.BytesIO(data))
    if re.fullmatch(f"{_NAME}{_OFFSET}{_NAME}({_OFFSET})?", value):
        value += DEFAULT_RULES
    if re.match(_NAME + _OFFSET, value):
        try:
            data = _EMPTY_BLOCK * 2 + f"\n{value}\n".encode()
            return zoneinfo.ZoneInfo.from_file(io.BytesIO(data))
        except ValueError:
            pass
    name = re.match(_NAME, value)
    return timezone(timedelta(), name[0].strip("<>")) if name else UTC
