"""Scenarios for the event loop."""

import asyncio
import json
import os
import signal
import socket
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

meeting = asyncio.Barrier(2)


async def meet(text):
    """Ends only if a second call is read from stdin while this one waits."""
    await meeting.wait()
    print("printed by the tool", flush=True)
    return {"text": text}


async def groups_and_timeouts():
    events = []

    async def sleeper():
        try:
            await asyncio.sleep(1000)
        finally:
            events.append("cancelled")

    async def failing():
        await asyncio.sleep(0.01)
        raise ValueError("on purpose")

    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(sleeper())
            group.create_task(failing())
    except* ValueError as errors:
        events.append(str(errors.exceptions[0]))
    try:
        async with asyncio.timeout(0.01):
            await sleeper()
    except TimeoutError:
        events.append("timed out")
    return events


async def signal_handler():
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, arrived.set)
    signal.raise_signal(signal.SIGTERM)
    await arrived.wait()
    return {"removed": loop.remove_signal_handler(signal.SIGTERM)}


async def streams_on_a_socket_pair():
    data = bytes(range(256)) * 8192
    near, far = socket.socketpair()
    _, writer = await asyncio.open_connection(sock=near)
    reader, other = await asyncio.open_connection(sock=far)
    for start in range(0, len(data), 4096):
        writer.writelines([data[start : start + 96], data[start + 96 : start + 4096]])
    writer.write_eof()
    received = await reader.read()
    writer.close()
    other.close()
    return {"is_whole": received == data}


async def numeric_lookup():
    found = await asyncio.get_running_loop().getaddrinfo("127.0.0.1", 80, type=socket.SOCK_STREAM)
    return [[family.name, kind.name, *address] for family, kind, _, _, address in found]


async def threads():
    loop = asyncio.get_running_loop()

    async def name():
        return threading.current_thread().name

    def from_a_worker():
        return asyncio.run_coroutine_threadsafe(name(), loop).result()

    second = asyncio.new_event_loop()
    thread = threading.Thread(target=second.run_forever, name="second")
    thread.start()
    in_second = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(name(), second))
    second.call_soon_threadsafe(second.stop)
    await asyncio.to_thread(thread.join)
    second.close()

    is_set = threading.Event()
    waiting = loop.run_in_executor(None, is_set.wait)
    while not waiting.done():
        is_set.set()
        await asyncio.sleep(0)
    return [in_second, await asyncio.to_thread(from_a_worker)]


async def requests_in_threads(origin, count):
    """The server answers none of them until it has eight."""

    def post(size):
        with urllib.request.urlopen(f"{origin}/together?name={name}", bytes(size)) as response:
            return json.load(response)["size"]

    loop, name = asyncio.get_running_loop(), os.urandom(8).hex()
    sizes = [number * 5000 for number in range(count)]
    with ThreadPoolExecutor(24) as pool:
        found = await asyncio.gather(*(loop.run_in_executor(pool, post, size) for size in sizes))
    return {"all_arrived": found == sizes}
