"""Keeps asyncio and the HTTP libraries from starting threads of their own, which are a grant.

Each job that they give to a thread here would never block, so it runs at once.
"""

import functools
import sys
from collections.abc import Awaitable, Callable
from types import SimpleNamespace
from typing import Any

from ..patching import after_import

#: These use an executor only to look up names, to compress and to read files.
SHORT_JOBS_FROM = ("asyncio.base_events", "aiohttp.")


def _patch_loop(module: Any) -> None:
    in_a_thread = module.BaseEventLoop.run_in_executor

    @functools.wraps(in_a_thread)
    def run_in_executor(loop: Any, executor: Any, func: Callable[..., object], *args: Any) -> Any:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if executor is not None or not caller.startswith(SHORT_JOBS_FROM):
            return in_a_thread(loop, executor, func, *args)
        future = loop.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future

    module.BaseEventLoop.run_in_executor = run_in_executor


async def _call[T](function: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    return function(*arguments, **options)


def _patch_anyio(module: Any) -> None:
    """It wraps a connection in a thread if the TLS context is a subclass, such as truststore's."""
    module.to_thread = SimpleNamespace(run_sync=_call)


def _patch_api_client(module: Any) -> None:
    """The asynchronous client asks a thread for the name of the platform."""

    def asyncify[T](function: Callable[..., T]) -> Callable[..., Awaitable[T]]:
        return functools.partial(_call, function)

    module.asyncify = asyncify


def install() -> None:
    after_import("asyncio.base_events", _patch_loop)
    after_import("anyio.streams.tls", _patch_anyio)
    after_import("openai._base_client", _patch_api_client)
    after_import("anthropic._base_client", _patch_api_client)
