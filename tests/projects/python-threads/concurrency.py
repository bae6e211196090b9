"""Tools whose answers do not depend on how threads are scheduled."""

import asyncio
import bz2
import contextvars
import functools
import queue
import re
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

meeting = threading.Barrier(3)


def meet():
    """Returns only once three calls are under way."""
    meeting.wait()
    return "met"


def pipeline():
    jobs, results = queue.Queue(maxsize=2), queue.SimpleQueue()

    def work():
        for job in iter(jobs.get, None):
            results.put(job * job)

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for job in [*range(200), *[None] * 4]:
        jobs.put(job)
    for worker in workers:
        worker.join()
    return sum(results.get() for _ in range(200))


def executor():
    with ThreadPoolExecutor(5) as pool:
        failing = pool.submit(int, "x")
        lengths = [pool.submit(len, "x" * size) for size in range(20)]
        return [repr(failing.exception()), sorted(it.result() for it in as_completed(lengths))]


def locks():
    lock, fired, never = threading.Lock(), threading.Event(), threading.Timer(600, print)
    lock.acquire()
    never.start()
    threading.Timer(0.01, fired.set).start()
    outcomes = [lock.acquire(timeout=0.01), fired.wait(), threading.Event().wait(0.01)]
    never.cancel()
    never.join()
    return outcomes


def locals_and_identities():
    local, together = threading.local(), threading.Barrier(100)

    def keep(number):
        local.number = number
        together.wait()
        return local.number, threading.get_ident()

    with ThreadPoolExecutor(100) as pool:
        numbers, identities = zip(*pool.map(keep, range(100)), strict=True)
    return [numbers == tuple(range(100)), len(set(identities)), hasattr(local, "number")]


def beneath_c():
    """Each callback waits for another thread while C code is on its stack."""
    with ThreadPoolExecutor(1) as pool, sqlite3.connect(":memory:") as database:

        def shout(text):
            return pool.submit(str.upper, text).result()

        database.create_function("shout", 1, shout)
        return [
            sorted("bCa", key=shout),
            re.sub(r"\w", lambda found: shout(found[0]), "a-b"),
            functools.cache(shout)("c"),
            database.execute("select shout('d')").fetchone(),
            pool.submit(bz2.decompress, bz2.compress(b"e")).result().decode(),
        ]


def sleepers_are_not_starved():
    done = threading.Event()
    threading.Timer(0.01, done.set).start()
    while not done.is_set():
        time.sleep(0)
    return True


def in_asyncio():
    name = contextvars.ContextVar("name")

    async def main():
        name.set("kept")
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(asyncio.to_thread(name.get)) for _ in range(3)]
        try:
            async with asyncio.timeout(0.01):
                await asyncio.Event().wait()
        except TimeoutError:
            return [task.result() for task in tasks]

    return asyncio.run(main())


TOOLS = {
    tool.__name__: tool
    for tool in (
        *(meet, pipeline, executor, locks, locals_and_identities),
        *(beneath_c, sleepers_are_not_starved, in_asyncio),
    )
}
