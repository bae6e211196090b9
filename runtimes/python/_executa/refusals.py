"""Says in the log, once, what the sandbox did not let a program do."""

import os
from errno import ENOTSUP

#: A program that tries endless different things must not fill its memory with them.
MAX_REMEMBERED = 256

_logged: set[str] = set()


def refuse(what: str, errno: int = ENOTSUP, remedy: str = "") -> OSError:
    """Gives the error to raise. A program may catch it, so the author is told here."""
    message = f"the sandbox does not allow {what}" + (f"; {remedy}" if remedy else "")
    if message not in _logged and len(_logged) < MAX_REMEMBERED:
        _logged.add(message)
        os.write(2, f"{message}\n".encode(errors="backslashreplace"))
    return OSError(errno, message)
