import fcntl
import os
import sqlite3
import time
from contextlib import closing

from outcomes import outcome


def connect(path="rows.db", timeout=0):
    return closing(sqlite3.connect(path, timeout, autocommit=True))


def count(db):
    return db.execute("select count(*) from t").fetchone()[0]


def several_connections():
    with connect() as one, connect() as other, connect() as third:
        one.executescript("create table t(a); insert into t values (1), (2), (3)")
        yield [count(other) for _ in one.execute("select a from t")]
        one.executescript("begin; insert into t values (4)")
        yield count(one), count(other), outcome(other.execute, "delete from t")
        reading = other.execute("select a from t")
        yield outcome(one.execute, "commit"), outcome(count, third)
        reading.close()
        one.execute("commit")
        yield count(other), count(third)
        one.execute("begin exclusive")
        yield outcome(count, other)
        one.close()
        yield count(other)
    yield os.listdir()


def sandbox_add(path="/home/rows.db", rows=1, hang=False, timeout=30):
    """With a small cache, many rows reach the file before the commit."""
    with connect(path, timeout) as db:
        db.executescript("pragma cache_size=2; begin immediate; create table if not exists t(a)")
        db.executemany("insert into t values (zeroblob(2000))", [()] * rows)
        if hang:
            os.write(2, b"in a transaction\n")
            time.sleep(3600)
        total = count(db)
        db.execute("commit")
        yield total, db.execute("pragma integrity_check").fetchone()[0]


def sandbox_count(path):
    with connect(path) as db:
        yield count(db)


def sandbox_flock(hang=False):
    with open("/home/lock", "w") as file:
        yield outcome(fcntl.flock, file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if hang:
            os.write(2, b"holding the file\n")
            time.sleep(3600)
