"""The group database, with the group of the sandbox's one user."""

from typing import NamedTuple as _NamedTuple

from .. import user as _user


class struct_group(_NamedTuple):
    gr_name: str
    gr_passwd: str
    gr_gid: int
    gr_mem: list[str]


def getgrall() -> list[struct_group]:
    return [struct_group(_user.NAME, "x", _user.ID, [])]


def getgrgid(id: int) -> struct_group:
    if id != _user.ID:
        raise KeyError(f"getgrgid(): gid not found: {id}")
    return getgrall()[0]


def getgrnam(name: str) -> struct_group:
    if name != _user.NAME:
        raise KeyError(f"getgrnam(): name not found: {name!r}")
    return getgrall()[0]
