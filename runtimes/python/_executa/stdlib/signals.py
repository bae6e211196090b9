"""The rest of `signal`. Handlers can be installed, but only the program itself raises signals."""

import signal

from ..patching import extend, refusing
from ..refusals import refuse

_NEED_DELIVERY = "pause pthread_kill pthread_sigmask sigtimedwait sigwait sigwaitinfo"
_TIMER_REMEDY = "give the operation a timeout of its own"


class ItimerError(OSError):
    pass


def install() -> None:
    extend(signal, alarm, setitimer, getitimer, siginterrupt, sigpending, valid_signals)
    extend(signal, ITIMER_REAL=0, ITIMER_VIRTUAL=1, ITIMER_PROF=2, ItimerError=ItimerError)
    extend(signal, SIG_BLOCK=0, SIG_UNBLOCK=1, SIG_SETMASK=2)
    extend(signal, **refusing("signal", _NEED_DELIVERY))


def alarm(seconds: int, /) -> int:
    if seconds:
        raise refuse("signal.alarm", remedy=_TIMER_REMEDY)
    return 0


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    if seconds:
        raise refuse("signal.setitimer", remedy=_TIMER_REMEDY)
    return getitimer(which)


def getitimer(which: int, /) -> tuple[float, float]:
    return 0.0, 0.0


def siginterrupt(number: int, flag: bool, /) -> None:
    """No signal arrives during a system call, so either choice holds."""


def sigpending() -> set[signal.Signals]:
    return set()


def valid_signals() -> set[signal.Signals]:
    return set(signal.Signals)
