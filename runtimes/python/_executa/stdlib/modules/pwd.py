"""The user database, with the sandbox's one user."""

import os as _os
from typing import NamedTuple as _NamedTuple

from .. import user as _user


class struct_passwd(_NamedTuple):
    pw_name: str
    pw_passwd: str
    pw_uid: int
    pw_gid: int
    pw_gecos: str
    pw_dir: str
    pw_shell: str


def getpwall() -> list[struct_passwd]:
    home = _os.environ.get("HOME", "/home")
    return [struct_passwd(_user.NAME, "x", _user.ID, _user.ID, "", home, "")]


def getpwuid(uid: int, /) -> struct_passwd:
    if uid != _user.ID:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return getpwall()[0]


def getpwnam(name: str, /) -> struct_passwd:
    if name != _user.NAME:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return getpwall()[0]
