"""Ways to change a module of the standard library."""

import os
import posix
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from ..refusals import refuse


def extend(module: ModuleType, *functions: Callable[..., Any], **values: object) -> None:
    """Sets members, functions under their own names, also for `from module import *`."""
    # Like a built-in function, each must not become a method of a class that keeps it.
    members = {function.__name__: staticmethod(function) for function in functions} | values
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
