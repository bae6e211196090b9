"""Compiles installed packages, and finds which cannot do without their native code."""

import marshal
import os
import traceback
import warnings
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from typing import TypedDict

from _executa.building import facts
from _executa.library import walk
from _executa.program import PACKAGES

OUTPUT = "bytecode"
#: The flags of a `.pyc` file that Python never compares with its source.
UNCHECKED_HASH = (1).to_bytes(4, "little")


class Compiled(TypedDict):
    starts_threads: bool


class Probe(TypedDict):
    #: Modules, each with a member or "".
    imports: list[tuple[str, str]]
    #: The top-level names whose native code was left out.
    native: list[str]


class Lack(TypedDict):
    module: str
    native: str


def compile_all(_: None) -> Compiled:
    """Writes each file's bytecode under `OUTPUT`."""
    starts_threads = False
    for path, content in walk(PACKAGES):
        if not path.endswith(".py"):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(content, path, "exec", dont_inherit=True)
        except SyntaxError, RecursionError, MemoryError:
            continue  # Raised again if the program imports it.
        starts_threads |= not facts.THREAD_STARTERS.isdisjoint(facts.names(code))
        target = cache_from_source(OUTPUT + path.removeprefix(PACKAGES))
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(target, "wb") as file:
            file.write(MAGIC_NUMBER + UNCHECKED_HASH + source_hash(content) + marshal.dumps(code))
    return {"starts_threads": starts_threads}


def probe(request: Probe) -> Lack | None:
    """Many packages fall back on plain Python, and only importing them tells which."""
    for module, member in request["imports"]:
        try:
            __import__(module, fromlist=[member] if member else [])
        except Exception as error:
            if native := next((name for name in _involved(error) if name in request["native"]), ""):
                return {"module": module, "native": native}
    return None


def test(code: str) -> str | None:
    """Runs a recipe's test, and gives the traceback if it fails."""
    try:
        exec(compile(code, "<test>", "exec", dont_inherit=True), {"__name__": "__main__"})
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        return "".join(traceback.format_exception(type(error), error, frames))
    return None


def _involved(error: BaseException | None) -> list[str]:
    """The top-level packages that a failed import was about or in, the innermost first."""
    if error is None:
        return []
    names = _involved(error.__cause__ or error.__context__)
    if isinstance(error, ImportError):
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        names += [error.name or "", frames[-1].f_globals.get("__name__", "")]
    return [name.partition(".")[0] for name in names]
