"""What a source file imports and mentions."""

import ast
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

#: Code that mentions one of these may start a thread.
THREAD_STARTERS = {
    "QueueListener",
    "Thread",
    "ThreadPool",
    "ThreadPoolExecutor",
    "Timer",
    "run_in_executor",
    "start_new_thread",
    "to_thread",
}


class Import(NamedTuple):
    """`from module import member`, or `import module` with no member."""

    level: int
    module: str
    member: str
    #: Under a `try` or an `if`, so that the program may do without it.
    is_optional: bool


def names(code: CodeType) -> set[str]:
    """The globals and attributes that it uses."""
    nested = (names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)


def imports(node: ast.AST, is_optional: bool = False) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        yield from (Import(0, alias.name, "", is_optional) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = node.module or ""
        yield from (Import(node.level, module, alias.name, is_optional) for alias in node.names)
    else:
        is_optional = is_optional or _guards(node)
        for field in ("body", "orelse", "handlers", "finalbody", "cases"):
            for child in getattr(node, field, ()):
                yield from imports(child, is_optional)


def _guards(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return False
        case ast.Try(handlers=handlers):
            return bool(handlers)
    return isinstance(node, ast.If)
