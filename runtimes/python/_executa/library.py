"""The standard library, kept in the interpreter's memory: the snapshot saves no file."""

import marshal
import os
import sys
import zlib
from collections.abc import Iterator
from types import CodeType
from typing import Any

from _executa.image import Image, Loader
from _executa.patching import after_import

FOLDER = "/python"
#: These need a screen or an installation.
LEFT_OUT = {"ensurepip", "idlelib", "pydoc_data", "tkinter", "turtledemo", "venv"}

_sources: dict[str, bytes] = {}
_bytecode: dict[str, bytes] = {}


def walk(root: str) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file under `root`."""
    for folder, children, names in os.walk(root):
        children[:] = sorted(set(children) - (LEFT_OUT if folder == FOLDER else set()))
        for name in sorted(names):
            with open(f"{folder}/{name}", "rb") as file:
                yield file.name, file.read()


def pack() -> None:
    """From here on, the standard library is imported from memory."""
    sys.dont_write_bytecode = True
    for path, content in walk(FOLDER):
        if path.endswith(".py"):
            _sources[path] = zlib.compress(content)
    image = Image(FOLDER, _sources, _code, _source, is_on_disk=False)
    image.install()
    # Tracebacks ask a module's loader for its source.
    for name, module in sys.modules.items():
        if (spec := module.__spec__) and spec.origin and spec.origin in _sources:
            spec.loader = module.__loader__ = Loader(name, spec.origin, image)
    after_import("importlib.metadata", _spare_the_folder)


def _spare_the_folder(metadata: Any) -> None:
    """A search for distributions would list it, and the host would log that as a refusal."""
    search = metadata.MetadataPathFinder._search_paths
    metadata.MetadataPathFinder._search_paths = staticmethod(
        lambda name, paths: search(name, [path for path in paths if path != FOLDER])
    )


def compile_the_rest() -> None:
    """Spares each start the compiling of what is not loaded already."""
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    for path in _sources:
        if path not in loaded:
            _bytecode[path] = zlib.compress(marshal.dumps(_code(path)))


def _source(path: str) -> bytes:
    return zlib.decompress(_sources[path])


def _code(path: str) -> CodeType:
    if path not in _bytecode:
        return compile(_source(path), path, "exec", dont_inherit=True)
    code: CodeType = marshal.loads(zlib.decompress(_bytecode[path]))
    return code
