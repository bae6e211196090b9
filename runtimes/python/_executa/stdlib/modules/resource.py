"""Limits and usage are the host's to know, so only the names are here."""

import os as _os

from ...patching import refusing as _refusing

RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE = range(5)
RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS = range(5, 10)
RLIM_INFINITY = -1
RUSAGE_CHILDREN, RUSAGE_SELF, RUSAGE_THREAD = -1, 0, 1

error = OSError

globals().update(_refusing("resource", "getrlimit setrlimit prlimit getrusage"))


def getpagesize() -> int:
    return _os.sysconf("SC_PAGE_SIZE")
