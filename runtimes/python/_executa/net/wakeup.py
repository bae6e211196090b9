"""`signal.set_wakeup_fd`, on which `loop.add_signal_handler` rests, for our descriptors."""

import contextlib
import os
import signal
from signal import raise_signal, set_wakeup_fd

from ..patching import replace_builtins

_descriptor = -1


def _set_wakeup_fd(number: int, /, *, warn_on_full_buffer: bool = True) -> int:
    global _descriptor
    set_wakeup_fd(-1)  # Raises outside the main thread.
    if number != -1 and os.get_blocking(number):
        raise ValueError(f"the fd {number} must be in non-blocking mode")
    previous, _descriptor = _descriptor, number
    return previous


def _raise_signal(number: int, /) -> None:
    """The only way that a signal arrives."""
    if _descriptor != -1 and callable(signal.getsignal(number)):
        with contextlib.suppress(OSError):
            os.write(_descriptor, bytes([number]))
    raise_signal(number)


def install() -> None:
    replace_builtins(signal, set_wakeup_fd=_set_wakeup_fd, raise_signal=_raise_signal)
