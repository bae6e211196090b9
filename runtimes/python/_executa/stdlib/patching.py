"""Ways to change a module of the standard library."""

import os
import posix
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from ..refusals import refuse


class _Builtin(staticmethod):  # type: ignore[type-arg]
    """Like a function in C, it takes no `self` in a class, and is copied and pickled by name."""

    def __init__(self, function: Callable[..., Any], module: ModuleType) -> None:
        super().__init__(function)
        self.__module__ = module.__name__

    def __reduce__(self) -> str:
        return self.__name__


def extend(module: ModuleType, *functions: Callable[..., Any], **values: object) -> None:
    """Sets members, functions under their own names, also for `from module import *`."""
    members = {function.__name__: _Builtin(function, module) for function in functions} | values
    vars(module).update(members)
    if (public := vars(module).get("__all__")) is not None:
        vars(module)["__all__"] = [*public, *(name for name in members if name not in public)]


def extend_os(*functions: Callable[..., Any], **values: object) -> None:
    extend(posix, *functions, **values)
    extend(os, *functions, **values)


def refusing(module: str, names: str, remedy: str = "") -> dict[str, Callable[..., NoReturn]]:
    """A function that raises `OSError` for each of the names, which spaces separate."""

    def make(name: str) -> Callable[..., NoReturn]:
        def function(*_arguments: object, **_options: object) -> NoReturn:
            raise refuse(f"{module}.{name}", remedy=remedy)

        function.__name__ = function.__qualname__ = name
        return function

    return {name: make(name) for name in names.split()}
