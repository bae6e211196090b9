"""There is no memory to share, but much of `multiprocessing` imports this."""

from ...patching import refusing as _refusing

shm_open, shm_unlink = _refusing("_posixshmem", "shm_open shm_unlink").values()
