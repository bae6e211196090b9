"""`time.strftime` as on Linux. The C library here gives "" for a format with anything it lacks."""

import re
import time
from functools import lru_cache
from typing import Any

from ..patching import extend

#: The directives that the C library gets right, when they have no flag and no width.
_PLAIN = "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyY%"
_NUMBERS = "CdegGHIjklmMsSuUVwWyY"
_PADDED_WITH_SPACES = "ekls"
#: Directives that differ from another only in padding or case.
_ALIASES = {"k": "H", "l": "I", "P": "p"}
_DIRECTIVE = re.compile(r"%([-_0^#]*)(\d{0,3})[EO]?(.?)", re.DOTALL)

_strftime = time.strftime


def install() -> None:
    extend(time, strftime)


def strftime(format: str, moment: Any = ..., /) -> str:
    """Formats a time tuple, or else the local time."""
    if moment is ...:
        moment = time.localtime()
    if not isinstance(format, str) or _is_plain(format):
        return _strftime(format, moment)
    return _DIRECTIVE.sub(lambda directive: _expand(directive, moment), format)


@lru_cache
def _is_plain(format: str) -> bool:
    return all(len(each[0]) == 2 and each[0][1] in _PLAIN for each in _DIRECTIVE.finditer(format))


def _expand(directive: re.Match[str], moment: Any) -> str:
    flags, width, letter = directive.groups()
    text = _text(letter, moment)
    if text is None:
        return directive[0]
    padding = flags.replace("^", "").replace("#", "")[-1:]
    if letter in _NUMBERS:
        digits = text.lstrip("0 ") or "0"
        if padding == "-":
            return digits.rjust(int(width or 0))
        with_spaces = padding == "_" or (not padding and letter in _PADDED_WITH_SPACES)
        return digits.rjust(max(len(text), int(width or 0)), " " if with_spaces else "0")
    if letter == "P" or ("#" in flags and letter in "pZ"):
        text = text.lower()
    elif "^" in flags or ("#" in flags and letter in "aAbBh"):
        text = text.upper()
    return text.rjust(int(width or 0), "0" if padding == "0" else " ")


def _text(letter: str, moment: Any) -> str | None:
    """`None` for a directive that means nothing."""
    letter = _ALIASES.get(letter, letter)
    if letter == "s":
        return str(int(time.mktime(moment)))
    if letter == "Z" and not getattr(moment, "tm_zone", None):
        return "" if moment[8] < 0 else time.tzname[moment[8] > 0]
    return _strftime(f"%{letter}", moment) if letter and letter in _PLAIN + "zZ" else None
