"""The semaphores of `multiprocessing`. With one process, those of `threading` do their job."""

import threading as _threading
from typing import Any as _Any

_RECURSIVE_MUTEX = 0


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        if value < 0:
            raise ValueError("a semaphore's value must not be negative")
        self.kind, self.maxvalue, self.handle, self.name = kind, maxvalue, id(self), None
        self._semaphore: _Any = _threading.Semaphore(value)
        self._holder: int | None = None
        self._held = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        is_again = self.kind == _RECURSIVE_MUTEX and self._is_mine()
        if not is_again and not self._semaphore.acquire(block, timeout if block else None):
            return False
        self._holder = _threading.get_ident()
        self._held += 1
        return True

    def release(self) -> None:
        if self.kind == _RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1
        if self.kind != _RECURSIVE_MUTEX or not self._held:
            self._semaphore.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_error: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == _threading.get_ident()

    def _get_value(self) -> int:
        return int(self._semaphore._value)

    def _is_zero(self) -> bool:
        return not self._get_value()


def sem_unlink(name: str, /) -> None:
    """No semaphore has a name to remove."""
