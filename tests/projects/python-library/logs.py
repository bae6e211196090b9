"""Databases in WAL mode, and what else only the recipe's SQLite has."""

import os
import sqlite3
import time

from databases import connect, count
from outcomes import outcome

kept = {}


def readers_and_a_writer():
    with connect() as one, connect() as other:
        yield one.execute("pragma journal_mode=wal").fetchone()
        one.executescript("create table t(a); insert into t values (1), (2)")
        other.execute("begin")
        yield count(other), one.execute("insert into t values (3)").rowcount, count(other)
        yield outcome(other.execute, "delete from t")
        yield one.execute("pragma wal_checkpoint(truncate)").fetchone()
        other.execute("rollback")
        one.executescript("begin; delete from t")
        yield count(other), outcome(other.execute, "delete from t")
        one.execute("rollback")
        yield one.execute("pragma wal_checkpoint(truncate)").fetchone()
        yield outcome(one.execute, "pragma journal_mode=delete")
    yield os.listdir()
    with connect() as again:
        yield again.execute("pragma journal_mode").fetchone(), count(again)
        yield again.execute("pragma journal_mode=delete").fetchone(), os.listdir()


def a_log_of_many_regions():
    with connect() as one, connect() as other:
        one.executescript("pragma page_size=512; pragma journal_mode=wal; create table t(a)")
        one.executescript("pragma wal_autocheckpoint=0; begin")
        one.executemany("insert into t values (zeroblob(400))", [()] * 10_000)
        one.execute("commit")
        yield count(other), other.execute("pragma integrity_check").fetchone()


def searches():
    with connect(":memory:") as db:
        db.execute("create virtual table s using fts5(text, tokenize='porter unicode61')")
        db.executemany("insert into s values (?)", [("Crème jars",), ("a jar, a jar",), ("tin",)])
        for query in ("jar", "creme", "ja* NOT creme"):
            found = "select highlight(s, 0, '[', ']'), round(rank, 9) from s(?) order by rank"
            yield db.execute(found, [query]).fetchall()
        db.executescript(
            "create virtual table r using rtree(id, a, b); insert into r values (1, 2, 5)"
        )
        yield db.execute("select id from r where a < 3").fetchall()
        yield db.execute("select sqlite_version()").fetchone() == (sqlite3.sqlite_version,)
        yield sqlite3.threadsafety


def sandbox_run(path, script="", timeout=30, hang=False, anew=False):
    """On a connection that stays open, also once there is a new one. Gives the number of rows."""
    if anew or path not in kept:
        kept[object()] = kept[path] = sqlite3.connect(path, autocommit=True)
    db = kept[path]
    db.execute(f"pragma busy_timeout={timeout * 1000}")
    db.executescript(script)
    if hang:
        os.write(2, b"hanging\n")
        time.sleep(3600)
    yield count(db), db.execute("pragma integrity_check").fetchone()[0]
