"""Lets a few requests run at once, and queues the others.

The host ends an instance that holds more handles than it allows, which may be as few as 64.
"""

import time
from typing import Protocol

from .. import waiting

#: Room for the host's 16 connections, at three handles each.
MAX_HANDLES = 48
#: A response that nobody has read for this long is read into memory, if the queue needs its slot.
STALL_SECONDS = 1.0


class Holder(Protocol):
    #: Since when its buffer has been full, if it is.
    stalled_since: float | None

    @property
    def handles(self) -> int: ...
    def begin(self) -> None: ...
    def advance(self) -> None: ...
    def pollables(self) -> list[int]: ...
    def buffer_everything(self) -> None: ...
    def release_if_closed(self) -> None: ...


class Slots:
    def __init__(self) -> None:
        # Dictionaries, as ordered sets. A socket's finalizer may change them at any time.
        self._running: dict[Holder, None] = {}
        self.queue: dict[Holder, None] = {}
        #: Whether a thread is moving every request on. One is enough.
        self.is_driven = False

    def enter(self, holder: Holder) -> None:
        if self.queue or (self._running and not self._has_room()):
            self.queue[holder] = None
        else:
            self._begin(holder)

    def leave(self, holder: Holder) -> None:
        self._running.pop(holder, None)
        self.queue.pop(holder, None)

    def drive(self) -> None:
        """Frees slots for the queue, as their holders may never be read until it has moved."""
        self.is_driven = True
        for holder in list(self._running):
            holder.advance()
        self._relieve_stall()
        while self.queue and self._has_room():
            holder = next(iter(self.queue))
            del self.queue[holder]
            self._begin(holder)
            waiting.notify()

    def stop_driving(self) -> None:
        self.is_driven = False
        for holder in list(self._running):
            holder.release_if_closed()
        waiting.notify()

    def pollables(self) -> list[int]:
        return [pollable for holder in list(self._running) for pollable in holder.pollables()]

    def _has_room(self) -> bool:
        return sum(holder.handles for holder in list(self._running)) < MAX_HANDLES

    def _begin(self, holder: Holder) -> None:
        self._running[holder] = None
        holder.begin()

    def _relieve_stall(self) -> None:
        now = time.monotonic()
        oldest = min(list(self._running), key=lambda each: each.stalled_since or now, default=None)
        if oldest and not self._has_room() and now - (oldest.stalled_since or now) >= STALL_SECONDS:
            oldest.buffer_everything()
            oldest.advance()


slots = Slots()
