"""Starts a program as the `python` command would, and ends it as that would."""

import _sqlite3
import atexit
import contextlib
import functools
import gc
import io
import marshal
import os
import runpy
import sys
import threading
from collections.abc import Callable
from types import CodeType, ModuleType, TracebackType
from typing import NoReturn

import _executa_native
from _executa import library, stdlib, threads
from _executa.image import Image, Loader, RenamedPackages
from _executa.program import APP, CODE, DISPLACED_APP, PACKAGES, PROGRAM, Program
from _executa.program import first_import_root as first_root

OLD_HOST = "this module needs a host with the feature executa.files.v1; update executa-wasm"
#: Python has loaded these by the time it looks beside a script, so nothing there replaces them.
ALWAYS_STANDARD = {"abc", "codecs", "encodings", "io", "os", "site", "stat", "time"}


def run(main: Callable[[], object]) -> NoReturn:
    _executa_native.limit_recursion()
    _executa_native.keep_small_blocks()
    # The snapshot's own are unbuffered, and so lose the rest of a partial write.
    sys.stdout = sys.__stdout__ = _text_stream(1, "strict")  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _text_stream(2, "backslashreplace")  # type: ignore[misc]
    sys.path[:] = [library.FOLDER, PACKAGES]
    status: object = 1
    try:
        with contextlib.suppress(OSError):
            os.chdir(os.environ.get("PWD", "/"))
        threads.start()
        stdlib.start()
        status = main()
    except SystemExit as stop:
        status = stop.code
    except BaseException as error:
        error.__traceback__ = _without_launcher(error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
    _finish(status)


def run_program() -> object:
    """Gives what `sys.exit` would be given."""
    if not os.path.exists(PROGRAM):
        return OLD_HOST
    program: Program = marshal.loads(_read(PROGRAM))
    app = DISPLACED_APP if os.path.isdir(DISPLACED_APP) else APP
    image = _install(program, app)
    entry = program["entry"]
    main = sys.modules["__main__"] = ModuleType("__main__")
    sys.argv[1:1] = program["arguments"]
    if "script" in entry:
        path = sys.argv[0] = main.__file__ = f"{app}/{entry['script']}"
        main.__loader__ = Loader("__main__", path, image)
        exec(image.code(path), vars(main))
    elif "function" in entry:
        __import__(entry["module"])
        function = functools.reduce(
            getattr, entry["function"].split("."), sys.modules[entry["module"]]
        )
        return function()  # type: ignore[operator]
    else:
        runpy._run_module_as_main(entry["module"])  # type: ignore[attr-defined]
    return None


def _install(program: Program, app: str) -> Image:
    bytecode = {f"{app}/{path}": code for path, code in program["code"].items()}

    def code(path: str) -> CodeType:
        marshalled = bytecode[path]
        if marshalled is None:
            raise SyntaxError(f"{path} had a syntax error when the module was built")
        loaded: CodeType = marshal.loads(marshalled)
        return loaded

    image = Image(app, bytecode, code, _read, is_on_disk=True)
    image.install()
    if renamed := program["renamed"]:
        folders = {name: f"{app}/{folder}".rstrip("/") for name, folder in renamed.items()}
        sys.meta_path.insert(0, RenamedPackages(image, folders))
    roots = [f"{app}/{root}".rstrip("/") for root in program["import_roots"]]
    sys.path[:] = [library.FOLDER, *roots, PACKAGES, CODE]
    if (first := first_root(program)) is not None:
        sys.path.insert(0, f"{app}/{first}".rstrip("/"))
        _forget_shadowed(image, sys.path[0])
    return image


def _forget_shadowed(image: Image, folder: str) -> None:
    """A module beside the script wins over a standard one, also over one that is preloaded."""
    below = (path.removeprefix(f"{folder}/") for path in image.paths)
    own = {path.removesuffix(".py").removesuffix("/__init__") for path in below}
    shadowed = (own & sys.modules.keys()) - ALWAYS_STANDARD - {"__main__"}
    if shadowed := shadowed.difference(sys.builtin_module_names):
        for name in [name for name in sys.modules if name.partition(".")[0] in shadowed]:
            del sys.modules[name]


def _finish(status: object) -> NoReturn:
    if status is not None and not isinstance(status, int):
        print(status, file=sys.stderr)
    try:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    finally:
        # Python would close the files and databases that are still open. Nothing else of its
        # ending shows.
        for found in gc.get_objects():
            if issubclass(type(found), (io.IOBase, _sqlite3.Connection)):
                with contextlib.suppress(Exception):
                    found.flush() if isinstance(found, io.IOBase) else found.close()
        os._exit(0 if status is None or status == 0 else 1)


def _text_stream(descriptor: int, errors: str) -> io.TextIOWrapper:
    return open(descriptor, "w", buffering=1, encoding="utf-8", errors=errors, closefd=False)


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _without_launcher(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_frame.f_globals is globals():
        traceback = traceback.tb_next
    return traceback
