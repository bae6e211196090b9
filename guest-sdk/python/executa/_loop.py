"""The event loop of `async def` tools. Only a program that has one imports this, and asyncio."""

import asyncio
import atexit
import contextvars
from collections.abc import Awaitable
from typing import Any

from ._errors import ArgumentError, ToolError

#: One loop for every call, because a client or a lock that outlives a call is tied to its loop.
_runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
atexit.register(_runner.close)


def finish(work: Awaitable[Any]) -> Any:
    """Runs a call to its end, and cancels the tasks that it leaves behind."""
    try:
        return _runner.run(_await(work), context=contextvars.copy_context())
    except asyncio.CancelledError as error:
        # It is not an `Exception`, and would end the program.
        raise RuntimeError("the tool was cancelled") from error
    except ExceptionGroup as group:
        raise _deliberate(group) or group from None
    finally:
        _cancel_tasks(_runner.get_loop())


async def _await(work: Awaitable[Any]) -> Any:
    return await work


def _deliberate(group: ExceptionGroup[Exception]) -> Exception | None:
    """The first error of a task group, if each of them is meant for the caller."""
    if group.split((ToolError, ArgumentError))[1]:
        return None
    first = group.exceptions[0]
    return _deliberate(first) if isinstance(first, ExceptionGroup) else first


def _cancel_tasks(loop: asyncio.AbstractEventLoop) -> None:
    """They would otherwise go on in the next call, which may be another user's."""
    while tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
