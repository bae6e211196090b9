"""Compiles a project, and follows its imports from the entry to learn what it needs."""

import ast
import base64
import marshal
import sys
import traceback
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from typing import NamedTuple, TypedDict

from _executa.building import facts
from _executa.program import Program, first_import_root

#: Code that mentions one of these may serve a call while another is under way.
CALL_OVERLAPPERS = facts.THREAD_STARTERS | {"TaskGroup", "create_task", "ensure_future"}
#: Code that mentions one of these may load a file that no import statement names.
DYNAMIC_IMPORTERS = {"__import__", "import_module", "run_module", "run_path", "exec_module"}
#: The SDK serves one call at a time.
SDK = "executa/_server.py"


class Request(TypedDict):
    #: All but its `code`.
    program: Program
    #: Each Python file, in Base64.
    sources: dict[str, str]


class Mistake(TypedDict):
    path: str
    message: str
    is_imported: bool


class Reply(TypedDict):
    mistakes: list[Mistake]
    starts_threads: bool
    overlaps_calls: bool
    #: The modules and members from outside the project that it cannot do without.
    needed: list[tuple[str, str]]


class Source(NamedTuple):
    code: bytes | None
    mistake: str
    names: set[str]
    imports: list[facts.Import]


def compile_all(request: Request) -> Reply:
    """Writes the file `program`."""
    program = request["program"]
    with warnings.catch_warnings(action="ignore"):
        sources = {
            path: _compile(path, base64.b64decode(text))
            for path, text in request["sources"].items()
        }
    program["code"] = {path: source.code for path, source in sources.items()}
    with open("program", "wb") as file:
        marshal.dump(dict(program), file)

    graph = Graph(program, sources)
    imported, _ = graph.follow(optional=True)
    _, needed = graph.follow(optional=False)
    names = set[str]().union(*(sources[path].names for path in imported))
    if names & DYNAMIC_IMPORTERS or program["renamed"]:
        names = names.union(*(sources[path].names for path in sources if not _is_test(path)))
    uses_sdk = any(f"/{path}".endswith(f"/{SDK}") for path in imported)
    return {
        "mistakes": [
            {"path": path, "message": source.mistake, "is_imported": path in imported}
            for path, source in sources.items()
            if source.code is None
        ],
        "starts_threads": bool(names & facts.THREAD_STARTERS),
        "overlaps_calls": bool(names & CALL_OVERLAPPERS) and not uses_sdk,
        "needed": sorted(needed),
    }


def _compile(path: str, text: bytes) -> Source:
    try:
        code = compile(text, path, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as error:
        return Source(None, _describe(error, text), set(), [])
    imports = list(facts.imports(ast.parse(text))) if b"import" in text else []
    return Source(marshal.dumps(code), "", facts.names(code), imports)


def _describe(error: Exception, text: bytes) -> str:
    try:
        decode_source(text)
    except SyntaxError, UnicodeError:
        return "it is not UTF-8; save it as UTF-8"
    if b"\0" in text:
        return "it holds NUL bytes, as UTF-16 does; save it as UTF-8"
    return "".join(traceback.format_exception_only(error)).rstrip()


def _is_test(path: str) -> bool:
    words = path.removesuffix(".py").replace("/", "_").split("_")
    return not {"test", "tests", "conftest"}.isdisjoint(words)


class Graph:
    """Which of a project's files import which."""

    def __init__(self, program: Program, sources: dict[str, Source]) -> None:
        self._entry = program["entry"]
        self._sources = sources
        first = first_import_root(program)
        self._roots = [*([] if first is None else [first]), *program["import_roots"]]

    def follow(self, *, optional: bool) -> tuple[set[str], set[tuple[str, str]]]:
        """The files that the entry leads to, and their imports that lead out of the project."""
        if "script" in self._entry:
            pending = [self._entry["script"]]
        else:
            member = "" if "function" in self._entry else "__main__"
            pending = self._files(self._roots, self._entry["module"], member)
        reached, outside = set(pending), set()
        while pending:
            path = pending.pop()
            for statement in self._sources[path].imports:
                if statement.is_optional and not optional:
                    continue
                found = self._resolve(path, statement)
                if not found and not statement.level:
                    outside.add((statement.module, statement.member))
                pending += set(found) - reached
                reached.update(found)
        return reached, {name for name in outside if not _is_standard(name[0])}

    def _resolve(self, importer: str, statement: facts.Import) -> list[str]:
        level, module, member, _ = statement
        if level:
            return self._files(["/".join(importer.split("/")[:-level])], module, member)
        found = self._files(self._roots, module, member)
        if found or _is_standard(module):
            return found
        # A program may add any of its folders to `sys.path`. An installed package then matches
        # only where the project has a file of the same name.
        folders = set(self._folders_with(module.partition(".")[0]))
        return self._files(sorted(folders), module, member)

    def _folders_with(self, name: str) -> Iterator[str]:
        for path in self._sources:
            folder, _, last = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")
            if last == name and f"{folder}/__init__.py" not in self._sources:
                yield folder

    def _files(self, roots: list[str], module: str, member: str) -> list[str]:
        """Those that the import loads from the first root that has any: parents, too."""
        parts = [part for part in (*module.split("."), member) if part]
        for root in roots:
            stems = ["/".join([root, *parts[: end + 1]]).lstrip("/") for end in range(len(parts))]
            paths = (f"{stem}{ending}" for stem in stems for ending in ("/__init__.py", ".py"))
            if found := [path for path in paths if path in self._sources]:
                return found
        return []


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names
