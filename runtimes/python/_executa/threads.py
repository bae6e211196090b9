"""Explains why a thread cannot start. The threads themselves are CPython's own."""

import _thread
import threading
from typing import NoReturn

import _executa_native
from _executa.refusals import refuse

REMEDY = "add `threads = true` to the module's table in executa-wasm.toml"


def start() -> None:
    if not _executa_native.can_start_threads():
        vars(_thread).update(start_new_thread=_refuse, start_joinable_thread=_refuse)
        vars(threading).update(_start_joinable_thread=_refuse)


def _refuse(*_: object, **__: object) -> NoReturn:
    raise RuntimeError(f"can't start new thread: {refuse('threads', remedy=REMEDY).strerror}")
