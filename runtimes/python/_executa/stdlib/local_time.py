"""Local time, by `TZ`. The C library has only UTC, so its `localtime_r` and `mktime` lead here."""

import os
import struct
import time
from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from typing import NamedTuple

import _executa_native

from ..patching import extend
from . import zone_data

HOUR = 3600
DAY = 24 * HOUR
YEAR = 365 * DAY + 6 * HOUR
#: After 400 years the calendar repeats itself, weekdays included.
CYCLE_YEARS = 400
CYCLE = 146_097 * DAY
EPOCH_DAY = date(1970, 1, 1).toordinal()
#: Well inside the years that `datetime` has, and well outside those in which rules change.
EARLIEST, LATEST = -1900 * YEAR, 7000 * YEAR
#: Where `mktime` looks for summer or winter time, when it is told that the other one holds.
NEARBY = [sign * weeks * 7 * DAY for weeks in range(0, 60, 4) for sign in (-1, 1)]

#: `struct tm`: nine fields from the second to `isdst`, the offset, and the address of the name.
_TM = struct.Struct("10iI")
#: Worked out when first asked for, as most programs never do.
_VARIABLES = ("timezone", "altzone", "daylight", "tzname")

_variable = ""
_zone: tzinfo | None = None


class Rule(NamedTuple):
    """What holds at one moment."""

    offset: int
    is_dst: bool
    name: str


def install() -> None:
    _executa_native.on_local_time(_localtime, _mktime)
    extend(time, tzset)
    public = [name for name in vars(time) if not name.startswith("_")]
    vars(time).update(__all__=public, __getattr__=_time_variable, __dir__=_time_names)


def start() -> None:
    tzset()


def tzset() -> None:
    """Takes the local time zone from `TZ` again."""
    global _variable, _zone
    _variable, _zone = os.environ.get("TZ", ""), None
    _tm_at.cache_clear()
    for name in _VARIABLES:
        vars(time).pop(name, None)


def rule_at(seconds: int) -> Rule:
    global _zone
    if not _variable:
        return Rule(0, False, "UTC")
    if _zone is None:
        _zone = zone_data.from_variable(_variable)
    if seconds > LATEST:
        seconds = LATEST - (LATEST - seconds) % CYCLE
    moment = datetime.fromtimestamp(max(seconds, EARLIEST), _zone)
    offset = moment.utcoffset()
    return Rule(
        int(offset.total_seconds()) if offset else 0, bool(moment.dst()), moment.tzname() or ""
    )


def _time_variable(name: str) -> object:
    if name not in _VARIABLES:
        raise AttributeError(f"module 'time' has no attribute {name!r}")
    january = int(time.time()) // YEAR * YEAR
    seasons = rule_at(january), rule_at(january + YEAR // 2)
    winter, summer = sorted(seasons, key=lambda rule: rule.offset)
    vars(time).update(
        timezone=-winter.offset,
        altzone=-summer.offset,
        daylight=int(winter.offset != summer.offset),
        tzname=(winter.name, summer.name),
    )
    return vars(time)[name]


def _time_names() -> list[str]:
    return list({*vars(time), *_VARIABLES})


def _localtime(seconds: int, address: int) -> None:
    _executa_native.memory(address, _TM.size)[:] = _tm_at(seconds)


@lru_cache(maxsize=8)
def _tm_at(seconds: int) -> bytes:
    """Kept, because most questions are about the present second."""
    offset, is_dst, name = rule_at(seconds)
    year, month, day, hour, minute, second, weekday, yearday, _ = time.gmtime(seconds + offset)
    fields = second, minute, hour, day, month - 1, year - 1900, (weekday + 1) % 7, yearday - 1
    return _TM.pack(*fields, is_dst, offset, _address_of(_kept(name)))


def _mktime(address: int) -> int:
    fields = _TM.unpack(_executa_native.memory(address, _TM.size))
    second, minute, hour, day, month, year, _, _, is_dst, _, _ = fields
    # Any field may be out of its range.
    cycles, year = divmod(1900 + year + month // 12 - 1, CYCLE_YEARS)
    days = date(year + 1, month % 12 + 1, 1).toordinal() - EPOCH_DAY + day - 1
    wall: int = cycles * CYCLE + days * DAY + hour * HOUR + minute * 60 + second
    seconds = wall - _offset_of(wall, is_dst)
    _localtime(seconds, address)
    return seconds


def _offset_of(wall: int, is_dst: int) -> int:
    """The offset of a time on the clock, which a change of rule may skip or repeat."""
    around = rule_at(wall - DAY), rule_at(wall + DAY)
    rules = [rule for rule in around if rule_at(wall - rule.offset) == rule] or list(around)
    if is_dst < 0:
        return rules[0].offset
    for rule in rules:
        if rule.is_dst == bool(is_dst):
            return rule.offset
    for rule in (rule_at(wall + distance) for distance in NEARBY):
        if rule.is_dst == bool(is_dst):
            return rule.offset
    return rules[0].offset + (HOUR if is_dst else -HOUR)


@cache
def _kept(name: str) -> bytes:
    """C keeps a pointer to a zone's name, so the name must stay."""
    return name.encode()


def _address_of(text: bytes) -> int:
    return id(text) + bytes.__basicsize__ - 1
