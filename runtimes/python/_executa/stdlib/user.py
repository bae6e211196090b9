"""The sandbox's one user, who owns every file in it."""

import errno
import os
from typing import Any

from ..patching import extend_os, refusing
from ..refusals import refuse

NAME = "executa"
#: Of the user and of the group. Not root's, which programs treat differently.
ID = 1000

_SETTERS = "setuid seteuid setreuid setgid setegid setregid setgroups chroot"


def install() -> None:
    extend_os(getlogin, getgroups, chown, fchown, lchown)
    extend_os(**dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), _id))
    extend_os(**refusing("os", _SETTERS))


def _id() -> int:
    return ID


def getlogin() -> str:
    return NAME


def getgroups() -> list[int]:
    return [ID]


def chown(
    path: Any, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True
) -> None:
    os.stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if not {uid, gid} <= {ID, -1}:
        raise refuse("giving a file to another user", errno.EPERM)


def fchown(fd: int, uid: int, gid: int) -> None:
    chown(fd, uid, gid)


def lchown(path: Any, uid: int, gid: int) -> None:
    chown(path, uid, gid, follow_symlinks=False)
