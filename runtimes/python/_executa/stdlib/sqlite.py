"""Mends the SQLite that comes with the interpreter, unless a recipe has replaced it.

That one is built without the modifiers 'localtime' and 'utc', and would answer NULL. So each
connection gets date functions that turn those two into a number of seconds, and then ask SQLite's
own functions through a second connection.

`native/7-sqlite.wat` repairs locks and `random`.
"""

import _sqlite3
import re
from _sqlite3 import Connection
from _sqlite3 import connect as _connect
from contextlib import closing
from functools import cache, partial
from typing import Any

import _executa_native

from .. import extensions
from ..patching import extend
from .local_time import rule_at

#: Where each function has its time value, which the modifiers follow.
FUNCTIONS = {"date": 0, "time": 0, "datetime": 0, "julianday": 0, "unixepoch": 0, "strftime": 1}
#: How often SQLite corrects its guess at the UTC of a local time.
GUESSES = 4
#: Threads may share a connection.
SERIALIZED = 3

_IS_UTC = re.compile(r"^(now|subsec|subsecond)$|:.*(z|[-+]\d\d:\d\d)\s*$", re.IGNORECASE)


def install() -> None:
    if "_executa_sqlite" in extensions.linked:
        import _executa_sqlite

        extend(_sqlite3, sqlite_version=_executa_sqlite.version(), threadsafety=SERIALIZED)
        return
    with closing(_connect(":memory:")) as any_connection:
        _executa_native.repair_sqlite(any_connection)
    extend(_sqlite3, connect)


def connect(*arguments: Any, **options: Any) -> Any:
    """Opens a connection to a SQLite database."""
    connection = _connect(*arguments, **options)
    if isinstance(connection, Connection):
        for name in FUNCTIONS:
            Connection.create_function(
                connection, name, -1, partial(_evaluate, name), deterministic=True
            )
    return connection


def _evaluate(name: str, *given: Any) -> Any:
    arguments, value = list(given), FUNCTIONS[name]
    # As in SQLite, a time is not converted to what it is known to be.
    known = None
    for at in range(value + 1, len(given)):
        wanted = given[at].lower() if isinstance(given[at], str) else None
        if wanted not in ("localtime", "utc"):
            continue
        if known is None and _IS_UTC.search(str(given[value])):
            known = "utc"
        seconds = _ask("unixepoch", arguments[value:at])
        if seconds is None:
            return None
        arguments[at] = f"{0 if wanted == known else _shift(seconds, wanted):+} seconds"
        known = wanted
    return _ask(name, arguments)


def _shift(seconds: int, wanted: str) -> int:
    if wanted == "localtime":
        return rule_at(seconds).offset
    shift = 0
    for _ in range(GUESSES):
        shift = -rule_at(seconds + shift).offset
    return shift


def _ask(name: str, arguments: list[Any]) -> Any:
    query = f"select {name}({','.join('?' * len(arguments))})"
    return _plain_connection().execute(query, arguments).fetchone()[0]


@cache
def _plain_connection() -> Connection:
    return _connect(":memory:", check_same_thread=False)
