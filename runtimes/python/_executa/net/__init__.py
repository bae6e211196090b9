"""Sockets, `select` and `ssl`, for a guest whose only way out is `wasi:http`.

A socket is an object in this process. The HTTP/1.1 that a program writes to one becomes a request
to the host, and the host's response is read back as HTTP/1.1. No thread is started: a connection
moves on whenever someone sends, receives or selects on it.

The stock `socket`, `selectors`, `ssl` and `asyncio` run on top. Only the C beneath is replaced.
"""

from . import clients, files, names, os_calls, selecting, sockets, threadless, tls, wakeup


def install() -> None:
    """Must run before `socket`, `selectors`, `ssl` or `asyncio` is imported."""
    for part in (os_calls, files, selecting, sockets, names, tls, wakeup, threadless, clients):
        part.install()
