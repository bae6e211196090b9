"""`_bz2` and `_lzma`, for an interpreter that has the libraries of their recipe."""

import sys
from importlib import import_module

from ... import extensions


def install() -> None:
    for name in ("_bz2", "_lzma"):
        if f"_executa{name}" in extensions.linked:
            sys.modules[name] = import_module(f"{__name__}.{name}")
