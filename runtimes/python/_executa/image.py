"""Imports modules from memory, under the paths that their sources have."""

import _imp
import os
import sys
from collections.abc import Callable, Collection, Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from types import CodeType, ModuleType


class Image:
    """The Python files below one folder. No other file there can be imported."""

    def __init__(
        self,
        root: str,
        paths: Collection[str],
        code: Callable[[str], CodeType],
        source: Callable[[str], bytes],
        *,
        is_on_disk: bool,
    ) -> None:
        self.root = root
        self.paths = paths
        self.source = source
        self._code = code
        self._is_on_disk = is_on_disk
        self.folders = {root}
        for path in paths:
            while (path := path.rpartition("/")[0]) not in self.folders:
                self.folders.add(path)

    def code(self, path: str) -> CodeType:
        code = self._code(path)
        _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
        return code

    def spec(self, name: str, stem: str) -> ModuleSpec | None:
        """For the package or module at `stem`, which lacks any `.py`."""
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in self.paths:
                return spec_from_file_location(name, path, loader=Loader(name, path, self))
        # A folder that holds only data serves `importlib.resources`.
        if stem not in self.folders and not (self._is_on_disk and os.path.isdir(stem)):
            return None
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [stem]
        return namespace

    def install(self) -> None:
        sys.path_hooks.insert(0, self._finder)
        sys.path_importer_cache.clear()

    def _finder(self, folder: str) -> Finder:
        folder = os.path.abspath(folder)
        if not f"{folder}/".startswith(f"{self.root}/"):
            raise ImportError("not a folder of the image", path=folder)
        return Finder(self, folder)


class Finder:
    """Finds the modules in one folder of an image."""

    def __init__(self, image: Image, folder: str) -> None:
        self._image = image
        self.path = folder

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        return self._image.spec(name, f"{self.path}/{name.rpartition('.')[2]}")

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """Serves `pkgutil`, with which programs discover their plugins."""
        for path in sorted(self._image.paths):
            folder, name = os.path.split(path.removesuffix(".py").removesuffix("/__init__"))
            if folder == self.path:
                yield prefix + name, path.endswith("/__init__.py")


class RenamedPackages:
    """Finds the packages whose folders have other names. An entry for `sys.meta_path`."""

    def __init__(self, image: Image, folders: dict[str, str]) -> None:
        self._image = image
        self._folders = folders

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return self._image.spec(name, self._folders[name]) if name in self._folders else None


class Loader(SourceFileLoader):
    """Loads code from an image. Data is read from real files, as the base class does."""

    def __init__(self, name: str, path: str, image: Image) -> None:
        super().__init__(name, path)
        self._image = image

    def get_code(self, fullname: str) -> CodeType:
        return self._image.code(self.path)

    def get_source(self, fullname: str) -> str:
        try:
            return decode_source(self._image.source(self.path))
        except OSError as error:
            raise ImportError("the source is not available", name=fullname) from error
