"""Replaces parts of other modules, now or when they are imported."""

import os
import posix
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from .refusals import refuse

type Patch = Callable[[Any], None]

_patches: dict[str, Patch] = {}


class _Builtin(staticmethod):  # type: ignore[type-arg]
    """Like a C function, it takes no `self` from a class, and is copied and pickled by name."""

    def __reduce__(self) -> str:
        return self.__name__


def replace_builtins(module: ModuleType, **functions: Callable[..., object]) -> None:
    """Sets functions, which then pass for the module's own, under the names given."""
    for name, function in functions.items():
        function.__name__ = function.__qualname__ = name
        builtin = _Builtin(function)
        builtin.__module__ = module.__name__
        _publish(module, {name: builtin})


def extend(module: ModuleType, *functions: Callable[..., object], **values: object) -> None:
    """Sets functions under their own names, and values as they are."""
    replace_builtins(module, **{function.__name__: function for function in functions})
    _publish(module, values)


def extend_os(*functions: Callable[..., object], **values: object) -> None:
    extend(posix, *functions, **values)
    extend(os, *functions, **values)


def _publish(module: ModuleType, members: Mapping[str, object]) -> None:
    """Also for `from module import *`."""
    vars(module).update(members)
    if (public := vars(module).get("__all__")) is not None:
        vars(module)["__all__"] = [*public, *(name for name in members if name not in public)]


def refusing(module: str, names: str, remedy: str = "") -> dict[str, Callable[..., NoReturn]]:
    """A function that raises `OSError` for each of the names, which spaces separate."""

    def make(name: str) -> Callable[..., NoReturn]:
        def function(*_arguments: object, **_options: object) -> NoReturn:
            raise refuse(f"{module}.{name}", remedy=remedy)

        function.__name__ = function.__qualname__ = name
        return function

    return {name: make(name) for name in names.split()}


def after_import(name: str, patch: Patch) -> None:
    """Calls `patch` with the module `name` each time that it has been loaded."""
    if not _patches:
        sys.meta_path.insert(0, _Finder)
    _patches[name] = patch
    if name in sys.modules:
        patch(sys.modules[name])


class _Finder:
    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _patches:
            return None
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                if spec.loader:
                    spec.loader = _Loader(spec)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Stands in for a module's own loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        try:  # noqa: SIM105
            _patches[self._spec.name](module)
        except AttributeError:
            pass  # Another version of the library, or a namesake, is left as it is.
