"""A program is the only process in its sandbox, and cannot start another."""

# It would ask locks for a method that only a Python with `fork` has, if it found ours.
import concurrent.futures.thread  # noqa: F401
import errno
import os
import signal
from typing import Any, NoReturn

from ..patching import after_import, extend_os, refusing
from ..refusals import refuse

#: Linux's range, without the numbers that mean something.
FIRST_ID, LAST_ID = 300, 2**22
PARENT_ID = 1

_STARTERS = (
    "fork forkpty system execv execve posix_spawn posix_spawnp "
    "spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe"
)
_OTHERS = "nice openpty setpgid setpgrp setpriority getpriority setsid getloadavg"

_id = FIRST_ID


def install() -> None:
    extend_os(getpid, getppid, kill, wait, waitpid, waitstatus_to_exitcode, register_at_fork)
    extend_os(WNOHANG=1, WUNTRACED=2, P_WAIT=0, P_NOWAIT=1)
    extend_os(**refusing("os", f"{_STARTERS} {_OTHERS}"))
    after_import("subprocess", _patch_subprocess)
    after_import("multiprocessing.process", _patch_multiprocessing)


def start() -> None:
    global _id
    _id = FIRST_ID + int.from_bytes(os.urandom(4)) % (LAST_ID - FIRST_ID)


def getpid() -> int:
    """Differs between instances, which share folders and put it in the names of files."""
    return _id


def getppid() -> int:
    return PARENT_ID


def kill(pid: int, number: int, /) -> None:
    if pid not in (0, _id):
        raise OSError(errno.ESRCH, os.strerror(errno.ESRCH))
    if number:
        signal.raise_signal(number)


def wait() -> NoReturn:
    raise OSError(errno.ECHILD, os.strerror(errno.ECHILD))


def waitpid(pid: int, options: int, /) -> NoReturn:
    wait()


def waitstatus_to_exitcode(status: int) -> int:
    """As Linux encodes a status: the signal in the low seven bits, or else the code above them."""
    number = status & 0x7F
    if number == 0x7F:
        raise ValueError(f"unknown wait status: {status}")
    return -number or status >> 8 & 0xFF


def register_at_fork(
    *, before: object = None, after_in_child: object = None, after_in_parent: object = None
) -> None:
    """There is never a fork at which to call them."""


def _patch_subprocess(subprocess: Any) -> None:
    def refuse_to_start(self: Any, args: Any, *_arguments: object, **_options: object) -> NoReturn:
        # The arguments stay out of the log, as they may hold secrets.
        words = os.fsdecode(args).split() if isinstance(args, str | bytes | os.PathLike) else args
        program = os.fsdecode(next(iter(words), ""))
        # As for a program that is not installed, which is the case that tools provide for.
        raise refuse(f"starting the program {program!r}", errno.ENOENT)

    subprocess.Popen.__init__ = refuse_to_start


def _patch_multiprocessing(process: Any) -> None:
    def start(self: object) -> NoReturn:
        raise refuse("starting a process", remedy="use threads")

    process.BaseProcess.start = start
