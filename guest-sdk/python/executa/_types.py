"""Type hints as Anna's six parameter types, and arguments checked against them."""

import enum
import json
import sys
import types
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from ._errors import ArgumentError

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}
_SUPPORTED = "str, int, float, bool, list[T], dict[str, T], a Literal or an Enum"


@dataclass(frozen=True)
class Type:
    name: str
    #: The type of an array's items or of an object's values.
    element: "Type | None" = None
    #: Each allowed JSON value, with what the tool gets for it.
    choices: dict[Any, Any] | None = None

    def describe(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"type": self.name}
        if self.name == "array" and self.element:
            fields["items"] = self.element.describe()
        if self.choices:
            fields["enum"] = list(self.choices)
        return fields

    def check(self, path: str, value: Any) -> Any:
        """Returns `value` as the tool expects it, or raises `ArgumentError`."""
        value = self._convert(path, value)
        if self.choices is None:
            return value
        if value not in self.choices:
            allowed = json.dumps(list(self.choices), ensure_ascii=False)
            raise ArgumentError(path, f"must be one of {allowed}")
        return self.choices[value]

    def _convert(self, path: str, value: Any) -> Any:
        element = self.element
        match self.name, value:
            case ("string", str()) | ("boolean", bool()):
                return value
            case _, bool():
                pass  # Python's bool is an int, and JSON's is not.
            case "integer", int() | float() if value % 1 == 0:
                return int(value)
            case "number", int() | float() if abs(value) <= sys.float_info.max:
                return float(value)
            case "array", list() if element:
                return [element.check(f"{path}[{at}]", item) for at, item in enumerate(value)]
            case "object", dict() if element:
                return {key: element.check(f"{path}.{key}", item) for key, item in value.items()}
            case "object", dict():
                return value
        raise ArgumentError(path, f"must be of type {self.name}")


def unwrap(hint: Any) -> tuple[Any, bool]:
    """A hint without aliases, `Annotated` and `| None`, and whether it allowed `None`."""
    if hasattr(hint, "__value__"):
        return unwrap(hint.__value__)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return unwrap(arguments[0])
    if origin in (Union, types.UnionType):
        others = [argument for argument in arguments if argument is not types.NoneType]
        if len(others) == 1:
            return unwrap(others[0])[0], True
    return hint, False


def from_hint(hint: Any) -> Type:
    """Raises `TypeError` if Anna has no type for `hint`."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint in _SCALARS:
        return Type(_SCALARS[hint])
    if origin is Literal:
        return _one_of([(value, value) for value in arguments])
    if isinstance(hint, enum.EnumType):
        members: list[enum.Enum] = list(hint)
        return _one_of([(member.value, member) for member in members])
    if origin in (list, Sequence) and arguments:
        return Type("array", _element(arguments[0]))
    if origin in (dict, Mapping) and arguments in ((), (str, Any), (str, object)):
        return Type("object")
    if origin in (dict, Mapping) and arguments[0] is str:
        return Type("object", _element(arguments[1]))
    raise TypeError(f"Anna has no type for {hint!r}; use {_SUPPORTED}")


def _element(hint: Any) -> Type:
    hint, nullable = unwrap(hint)
    if nullable:
        raise TypeError("Anna has no type for elements that may be None")
    return from_hint(hint)


def _one_of(choices: list[tuple[Any, Any]]) -> Type:
    kinds = {type(value) for value, _ in choices}
    if len(kinds) != 1 or not kinds <= _SCALARS.keys():
        raise TypeError("the choices must all be strings, integers, floats or booleans")
    return Type(_SCALARS[kinds.pop()], choices=dict(choices))
