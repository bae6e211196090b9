"""Imports the compiled modules that `build` linked into this interpreter by recipes."""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location

#: Where they were as the snapshot was made. `dlopen` knows them by those paths alone.
FOLDER = "/0/extensions"
SUFFIX = ".cpython-314-wasm32-wasi.so"

linked: set[str] = set()


def install() -> None:
    linked.update(name.removesuffix(SUFFIX) for name in os.listdir(FOLDER))
    if linked:
        # First, since a folder of type stubs with such a name would pass for a package.
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in linked:
            return None
        path = f"{FOLDER}/{name}{SUFFIX}"
        return spec_from_file_location(name, path, loader=ExtensionFileLoader(name, path))
