"""A program's files, held in the module's memory and imported from there.

componentize-py saves the interpreter's memory at the end of the build, and no file
with it. An `Image` keeps the files, so that imports still work when the module runs.
"""

import marshal
import os
import zlib
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from types import CodeType, ModuleType

#: The fastest level: the standard library is packed anew in each build.
COMPRESSION = 1


class Image:
    """Files by the path that they have at run time."""

    def __init__(self) -> None:
        self.sources: dict[str, bytes] = {}
        self.folders: set[str] = set()
        #: Until then there is nowhere to unpack to.
        self.is_running = False
        self._compiled: dict[str, bytes] = {}
        self._data: dict[str, bytes] = {}

    def add(self, path: str, content: bytes) -> None:
        files = self.sources if path.endswith(".py") else self._data
        files[path] = zlib.compress(content, COMPRESSION)
        while (path := os.path.dirname(path)) != "/":
            self.folders.add(path)

    def source(self, path: str) -> bytes:
        return zlib.decompress(self.sources[path])

    def code(self, path: str) -> CodeType:
        if path in self._compiled:
            code: CodeType = marshal.loads(self._compiled[path])
            return code
        return compile(self.source(path), path, "exec", dont_inherit=True)

    def precompile(self, path: str) -> CodeType:
        code = self.code(path)
        self._compiled[path] = marshal.dumps(code)
        return code

    def unpack(self, prefix: str) -> None:
        """Writes out the data files whose paths start with `prefix`, for `open` to find."""
        for path in [path for path in self._data if path.startswith(prefix)]:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(zlib.decompress(self._data.pop(path)))

    def finder(self, folder: str) -> "Finder":
        """An entry for `sys.path_hooks`."""
        folder = os.path.normpath(folder)
        if folder not in self.folders:
            raise ImportError("not a folder of the image", path=folder)
        return Finder(self, folder)


class Finder:
    """Finds the modules in one folder of an image."""

    def __init__(self, image: Image, folder: str) -> None:
        self._image = image
        self._folder = folder

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = f"{self._folder}/{name.rpartition('.')[2]}"
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in self._image.sources:
                return spec_from_file_location(name, path, loader=Loader(name, path, self._image))
        if stem not in self._image.folders:
            return None
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [stem]
        return namespace

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """Serves `pkgutil`, with which programs discover their plugins."""
        for path in sorted(self._image.sources):
            folder, name = os.path.split(path.removesuffix(".py").removesuffix("/__init__"))
            if folder == self._folder:
                yield prefix + name, path.endswith("/__init__.py")


class Loader(SourceFileLoader):
    """Loads code from an image. Data is read from real files, as the base class does."""

    def __init__(self, name: str, path: str, image: Image) -> None:
        super().__init__(name, path)
        self._image = image

    def get_code(self, fullname: str) -> CodeType:
        return self._image.code(self.path)

    def get_source(self, fullname: str) -> str:
        return decode_source(self._image.source(self.path))

    def exec_module(self, module: ModuleType) -> None:
        # A package's data may be large, so only those that are imported pay for it.
        if self._image.is_running and self.path.endswith("/__init__.py"):
            self._image.unpack(self.path.removesuffix("__init__.py"))
        super().exec_module(module)
