"""WebAssembly cannot map a file. Nor can some file systems, so callers expect this error."""

import errno as _errno
import os as _os

from ...refusals import refuse as _refuse

ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PROT_READ, PROT_WRITE, PROT_EXEC = 1, 2, 4
MAP_SHARED, MAP_PRIVATE = 1, 2
MAP_ANON = MAP_ANONYMOUS = 32
PAGESIZE = ALLOCATIONGRANULARITY = _os.sysconf("SC_PAGE_SIZE")

error = OSError


class mmap:
    def __new__(cls, *_arguments: object, **_options: object) -> mmap:
        raise _refuse("mmap", _errno.ENODEV, "read the file instead")
