"""The system's log is the host's, which a guest reaches through stderr."""

import sys as _sys

LOG_EMERG, LOG_ALERT, LOG_CRIT, LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG = range(8)
LOG_KERN, LOG_USER, LOG_MAIL, LOG_DAEMON, LOG_AUTH, LOG_SYSLOG = range(0, 48, 8)
LOG_LPR, LOG_NEWS, LOG_UUCP, LOG_CRON, LOG_AUTHPRIV, LOG_FTP = range(48, 96, 8)
LOG_LOCAL0, LOG_LOCAL1, LOG_LOCAL2, LOG_LOCAL3 = range(128, 160, 8)
LOG_LOCAL4, LOG_LOCAL5, LOG_LOCAL6, LOG_LOCAL7 = range(160, 192, 8)
LOG_PID, LOG_CONS, LOG_ODELAY, LOG_NDELAY, LOG_NOWAIT, LOG_PERROR = 1, 2, 4, 8, 16, 32

_prefix = ""
_mask = 0xFF


def LOG_MASK(priority: int, /) -> int:
    return 1 << priority


def LOG_UPTO(priority: int, /) -> int:
    return LOG_MASK(priority + 1) - 1


def openlog(ident: str = "", logoption: int = 0, facility: int = LOG_USER) -> None:
    global _prefix
    _prefix = f"{ident}: " if ident else ""


def closelog() -> None:
    openlog()


def setlogmask(mask: int, /) -> int:
    global _mask
    previous, _mask = _mask, mask or _mask
    return previous


def syslog(first: int | str, message: str = "", /) -> None:
    priority, message = (LOG_INFO, first) if isinstance(first, str) else (first, message)
    if _mask & LOG_MASK(priority & LOG_DEBUG):
        print(_prefix + message, file=_sys.stderr)
