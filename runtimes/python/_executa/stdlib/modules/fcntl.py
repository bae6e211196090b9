"""File locks, which hold between instances and end with them, and a descriptor's flags."""

import errno as _errno
import os as _os
import time as _time
from typing import Any as _Any

import _executa_native as _native

from ...refusals import refuse as _refuse

LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8
F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW = range(8)
F_RDLCK, F_WRLCK, F_UNLCK = range(3)
FD_CLOEXEC = 1

#: The host takes advice about this offset for a request to lock: see its `sandbox/locks`.
_LOCK_OFFSET = 2**63 - 1
#: Seconds between tries at a lock that is taken.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.001, 0.05


def flock(fd: _Any, operation: int, /) -> None:
    number, pause = _number(fd), _FIRST_PAUSE
    while True:
        try:
            _os.posix_fadvise(number, _LOCK_OFFSET, operation & ~LOCK_NB, _os.POSIX_FADV_NORMAL)
            return
        except BlockingIOError:
            if operation & LOCK_NB:
                raise
        _time.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)


def lockf(fd: _Any, cmd: int, len: int = 0, start: int = 0, whence: int = 0, /) -> None:
    if len or start or whence:
        raise _refuse("locking part of a file", remedy="lock the whole file")
    flock(fd, cmd)


def fcntl(fd: _Any, cmd: int, arg: _Any = 0, /) -> int:
    number = _number(fd)
    if cmd == F_GETFD:
        return 0 if _os.get_inheritable(number) else FD_CLOEXEC
    if cmd == F_GETFL:
        waiting = 0 if _os.get_blocking(number) else _os.O_NONBLOCK
        flags = _native.status_flags(number)
        # libc does not know the pipes and sockets.
        return (_os.O_RDWR if flags < 0 else flags) | waiting
    if cmd == F_SETFD:
        _os.set_inheritable(number, not arg & FD_CLOEXEC)
    elif cmd == F_SETFL and not (arg ^ fcntl(number, F_GETFL)) & _os.O_APPEND:
        _os.set_blocking(number, not arg & _os.O_NONBLOCK)
    else:
        raise _refuse(f"command {cmd} of fcntl.fcntl")
    return 0


def ioctl(fd: _Any, request: int, arg: _Any = 0, mutate_flag: bool = True, /) -> int:
    """No descriptor is a device that takes requests."""
    _os.fstat(_number(fd))
    raise OSError(_errno.ENOTTY, _os.strerror(_errno.ENOTTY))


def _number(file: _Any) -> int:
    if isinstance(file, int):
        return file
    if not hasattr(file, "fileno"):
        raise TypeError("argument must be an int, or have a fileno() method.")
    return int(file.fileno())
