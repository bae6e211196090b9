"""What `build` tells the runtime about a program, and where the host puts the module's files."""

from typing import TypedDict

APP = "/app"
#: In place of `APP`, when the config mounts a folder of its own there.
DISPLACED_APP = "/.app"
#: Holds `PROGRAM`, and the metadata of the project and its local dependencies.
CODE = "/.code"
PROGRAM = f"{CODE}/program"
PACKAGES = "/.packages"


class Entry(TypedDict, total=False):
    """One of: a script, a module to run, or a module and the function to call in it."""

    script: str
    module: str
    function: str


class Program(TypedDict):
    """Paths are relative to `APP`."""

    project: str
    entry: Entry
    arguments: list[str]
    import_roots: list[str]
    #: The folder of each package that is not in one of its own name.
    renamed: dict[str, str]
    #: Each Python file's marshalled code. `None` for one with a syntax error.
    code: dict[str, bytes | None]


def first_import_root(program: Program) -> str | None:
    """The folder that Python puts ahead of the standard library."""
    entry = program["entry"]
    if "script" in entry:
        return entry["script"].rpartition("/")[0]
    return None if "function" in entry else program["project"]
