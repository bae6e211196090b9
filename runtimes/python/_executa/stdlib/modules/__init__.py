"""Modules that every Unix Python has. Each file here is imported under its own name."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

NAMES = (
    "_multiprocessing",
    "_posixshmem",
    "fcntl",
    "grp",
    "mmap",
    "pwd",
    "resource",
    "syslog",
    "termios",
)

_sources: dict[str, ModuleType] = {}


def install() -> None:
    _sources.update({name: importlib.import_module(f"{__name__}.{name}") for name in NAMES})
    # Last, so that a program's own `resource.py` wins.
    sys.meta_path.append(_Importer())


class _Importer:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        members = vars(_sources[module.__name__]).items()
        vars(module).update({name: value for name, value in members if not name.startswith("_")})
