"""Replaces parts of other modules, now or when they are imported."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

type Patch = Callable[[Any], None]

_patches: dict[str, Patch] = {}


class _Builtin(staticmethod):  # type: ignore[type-arg]
    """Like a C function, it takes no `self` from a class, and is copied and pickled by name."""

    def __reduce__(self) -> str:
        return self.__name__


def replace_builtins(module: ModuleType, **functions: Callable[..., object]) -> None:
    for name, function in functions.items():
        function.__name__ = function.__qualname__ = name
        function.__module__ = module.__name__
        replacement = _Builtin(function)
        setattr(module, name, replacement)
        exported = getattr(module, "__all__", None)
        if isinstance(exported, list) and name not in exported:
            exported.append(name)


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
