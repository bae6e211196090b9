"""The functions of `os` for files. The repairs beneath them are in `native/`."""

import errno
import os
import posixpath
import stat
from typing import Any, NoReturn

import _executa_native

from ..patching import after_import, extend, extend_os, refusing

_MISSING = "fchdir fwalk mkfifo mknod statvfs fstatvfs"

_makedirs = os.makedirs


def install() -> None:
    with open(__file__, "rb") as any_file:
        _executa_native.repair_files(any_file.fileno())
    extend_os(chmod, fchmod, umask, get_terminal_size, **refusing("os", _MISSING))
    os.supports_fd.add(os.chmod)
    extend(os, makedirs)
    extend(posixpath, samefile)
    after_import("shutil", lambda shutil: extend(shutil, **refusing("shutil", "disk_usage")))


def chmod(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    """WASI has no permissions. They are kept for this instance, so that `stat` shows them."""
    status = os.stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if stat.S_IMODE(mode) != stat.S_IMODE(status.st_mode):
        _executa_native.set_permissions(status.st_ino, stat.S_IMODE(mode))


def fchmod(fd: int, mode: int) -> None:
    chmod(fd, mode)


def umask(mask: int, /) -> int:
    return _executa_native.umask(mask & 0o777)


def get_terminal_size(fd: int = 1, /) -> NoReturn:
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


def makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    """The folders above a mount do not exist, and cannot be made."""
    if not (exist_ok and os.path.isdir(name)):
        _makedirs(name, mode, exist_ok)


def samefile(f1: Any, f2: Any) -> bool:
    """libc's `stat` follows a link for everything but the inode."""
    return os.path.samestat(os.stat(os.path.realpath(f1)), os.stat(os.path.realpath(f2)))
