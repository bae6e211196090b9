"""What componentize-py builds: a launcher that runs `main.py` as Python would.

The top level runs during the build, inside the WASI interpreter. It packs the program
without running it, because whatever a program computed now, such as a path under
`HOME`, would stay as it is for good. `Run.run` starts the program when the module runs.
"""

import atexit
import contextlib
import dis
import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import resolve_name
from types import CodeType, ModuleType

from executa_image import Image, Loader

# Where the build finds each tree. componentize-py numbers the folders given to it.
STANDARD_LIBRARY = "/python"
BUILD_PROJECT = "/0/project"
BUILD_PACKAGES = "/0/packages"
# Where the program finds them. Data files become real ones, so these must be writable.
PROJECT = "/tmp/.python/project"
PACKAGES = "/tmp/.python/packages"
MAIN = f"{PROJECT}/main.py"

#: Parts of the standard library that need a screen, a terminal or an installation.
LEFT_OUT = {"_pyrepl", "ensurepip", "idlelib", "pydoc_data", "tkinter", "turtledemo", "venv"}
#: Modules that act when imported.
NEVER_PRELOADED = {"antigravity", "this", "turtle"}
#: The SDK's top level depends on nothing of a run, and takes most of a start's time.
SDK_MODULES = ("executa._server", "executa._urllib")

image = Image()
#: The packages' data that no import of a package unpacks: metadata, and loose files.
loose_data: list[str] = []


def walk(root: str) -> Iterator[tuple[str, bytes]]:
    """The files under `root`: their paths from there, and their contents."""
    for folder, children, names in os.walk(root):
        if folder == STANDARD_LIBRARY:
            children[:] = set(children) - LEFT_OUT
        for name in names:
            with open(f"{folder}/{name}", "rb") as file:
                yield file.name.removeprefix(root), file.read()


def prefixes(text: str, separator: str) -> Iterator[str]:
    return (text[:at] for at, character in enumerate(text) if character == separator)


def pack() -> None:
    for path, content in walk(STANDARD_LIBRARY):
        if path.endswith(".py"):
            image.add(STANDARD_LIBRARY + path, content)
    for path, content in walk(BUILD_PROJECT):
        image.add(PROJECT + path, content)
    packages = dict(walk(BUILD_PACKAGES))
    for path, content in packages.items():
        image.add(PACKAGES + path, content)
        in_package = any(f"{folder}/__init__.py" in packages for folder in prefixes(path, "/"))
        if not in_package and not path.endswith(".py"):
            loose_data.append(PACKAGES + path)


def imports(code: CodeType, package: str) -> Iterator[str]:
    """Each name that the import statements in `code` might load as a module."""
    # Disassembling is slow, and most functions import nothing.
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with contextlib.suppress(ImportError):
                    name = resolve_name("." * level.argval + step.argval, package)
                    yield from prefixes(name, ".")
                    yield name
                    yield from (f"{name}.{member}" for member in members.argval or ())
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imports(constant, package)


def locate(name: str) -> str | None:
    """The file of one of the program's own modules or of its packages'."""
    stem = name.replace(".", "/")
    for root in (PROJECT, PACKAGES):
        for path in (f"{root}/{stem}/__init__.py", f"{root}/{stem}.py"):
            if path in image.sources and (root == PROJECT or not is_standard(name)):
                return path
    return None


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in sys.stdlib_module_names


def prepare() -> set[str]:
    """Saves time at each start: compiles what `main.py` imports, and loads the standard part.

    Whatever this misses, such as a name given to `import_module`, is compiled on demand.
    Gives the names that it came across.
    """
    pending, seen = ["main"], {"main"}
    while pending:
        name = pending.pop()
        if path := locate(name):
            try:
                code = image.precompile(path)
            except SyntaxError:
                continue  # Raised again, and shown as Python shows it, if the import happens.
            package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
            found = set(imports(code, package)) - seen
            seen |= found
            pending += sorted(found)
        elif is_standard(name) and name.partition(".")[0] not in NEVER_PRELOADED | LEFT_OUT:
            # The name may be a function's, or that of a module which WASI lacks.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    return seen


def preload_sdk(imported: set[str]) -> None:
    """Imports the SDK, unless that would run the author's own code."""
    has_sdk = all(name in imported and locate(name) for name in SDK_MODULES)
    if not has_sdk or any(map(locate, sys.stdlib_module_names)):
        return
    path, hooks = sys.path[:], sys.path_hooks[:]
    switch_to_image()
    # An edited copy that fails here fails again, and is shown, when the program imports it.
    with contextlib.suppress(Exception):
        for name in SDK_MODULES:
            importlib.import_module(name)
    # componentize-py still has imports of its own to make.
    sys.path[:], sys.path_hooks[:] = path, hooks
    sys.path_importer_cache.clear()


def switch_to_image() -> None:
    for name, module in list(sys.modules.items()):
        # As in any Python, the script's folder wins over the standard library.
        is_from_disk = type(getattr(module, "__loader__", None)) is SourceFileLoader
        if is_from_disk and locate(name.partition(".")[0]):
            del sys.modules[name]
    sys.path[:] = [PROJECT, STANDARD_LIBRARY, PACKAGES]
    sys.path_hooks.insert(0, image.finder)
    sys.path_importer_cache.clear()


def run_main() -> None:
    image.is_running = True
    os.makedirs(PROJECT, exist_ok=True)
    for prefix in (PROJECT, *loose_data):
        image.unpack(prefix)
    os.chdir(os.environ.get("PWD", "/"))
    sys.argv[:1] = [MAIN]
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = MAIN
    main.__loader__ = Loader("__main__", MAIN, image)
    exec(image.code(MAIN), vars(main))


class Run:
    """The export `wasi:cli/run`."""

    def run(self) -> None:
        switch_to_image()
        # The interpreter's own stdout is unbuffered, and so loses the rest of a partial write.
        with open(1, "w", buffering=1, encoding="utf-8", closefd=False) as stdout:
            sys.stdout = stdout
            failed = False
            try:
                run_main()
            except SystemExit as stop:
                failed = stop.code not in (None, 0)
                if failed and not isinstance(stop.code, int):
                    print(stop.code, file=sys.stderr)
            except BaseException as error:
                failed = True
                # The first two frames are the launcher's.
                frames = traceback.extract_tb(error.__traceback__)
                traceback.print_exception(error, limit=min(2 - len(frames), 0))
            atexit._run_exitfuncs()
        if failed:
            os._exit(1)


pack()
# componentize-py gives up once the build has printed 10 KB.
with warnings.catch_warnings(action="ignore"):
    preload_sdk(prepare())
