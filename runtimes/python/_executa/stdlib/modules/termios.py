"""No descriptor is a terminal, so each function fails as it does for a pipe."""

import errno as _errno
import os as _os
from typing import NoReturn as _NoReturn

TCSANOW, TCSADRAIN, TCSAFLUSH = range(3)
TCIFLUSH, TCOFLUSH, TCIOFLUSH = range(3)
VINTR, VQUIT, VERASE, VKILL, VEOF, VTIME, VMIN = range(7)
ISIG, ICANON, ECHO, ECHONL, IEXTEN = 0x1, 0x2, 0x8, 0x40, 0x8000
TIOCGWINSZ, TIOCSWINSZ, FIONREAD = 0x5413, 0x5414, 0x541B


class error(OSError):
    pass


def _fail(*_arguments: object) -> _NoReturn:
    raise error(_errno.ENOTTY, _os.strerror(_errno.ENOTTY))


tcgetattr = tcsetattr = tcgetwinsize = tcsetwinsize = _fail
tcdrain = tcflow = tcflush = tcsendbreak = _fail
