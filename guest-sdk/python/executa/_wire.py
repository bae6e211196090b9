"""Conversions between Python's values and the JSON on the wire."""

import dataclasses
import datetime
import enum
import json
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Json = dict[str, Any]
#: Makes a reverse call, given its method and params.
Call = Callable[[str, Json], Any]

T = TypeVar("T")

#: By name, so that a program which has no such values does not import their modules.
#: A `Decimal` is text because the readers of JSON round numbers to floats.
_WRITTEN_AS_TEXT = (("decimal", "Decimal"), ("uuid", "UUID"), ("pathlib", "PurePath"))


def present(**fields: Any) -> Json:
    """The fields that are set: Anna takes `null` for a value, not for an absent option."""
    return {name: value for name, value in fields.items() if value is not None}


def record(kind: type[T], reply: Mapping[str, Any] | None, **renamed: Any) -> T:
    """A dataclass from a reply. Fields that are missing or `null` keep their defaults."""
    given = present(**{**(reply or {}), **renamed})
    return kind(**{name: given[name] for name in vars(kind)["__match_args__"] if name in given})


def _simplify(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    for module, kind in _WRITTEN_AS_TEXT:
        if isinstance(value, getattr(sys.modules.get(module), kind, ())):
            return str(value)
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_simplify
)


def encode(value: Any) -> bytes:
    """Compact JSON, in which dataclasses, enums, dates, ids and paths have their usual forms."""
    return _ENCODER.encode(value).encode(errors="replace")


def as_object(result: Any) -> Json:
    """A tool's result as an object, because Anna drops any other kind of data."""
    if result is None:
        return {}
    if dataclasses.is_dataclass(result) or isinstance(result, Mapping):
        return dict(_simplify(result))
    return {"value": result}
