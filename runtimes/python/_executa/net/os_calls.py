"""The functions of `os` that take a descriptor, extended to those that WASI does not know."""

import errno
import os
from collections.abc import Buffer, Callable
from typing import Any

from ..patching import replace_builtins
from ..refusals import refuse
from . import blocking, descriptors, files, pipes, standard_streams
from .descriptors import Endpoint, table


def _timeout(endpoint: Endpoint) -> float | None:
    return None if endpoint.is_blocking else 0


def _read(number: int, size: int) -> bytes:
    if size < 0:
        raise descriptors.error(errno.EINVAL)
    return blocking.read(table[number], size, _timeout(table[number]))


def _readinto(number: int, buffer: Buffer) -> int:
    return blocking.read_into(buffer, 0, lambda size: _read(number, size))


def _write(number: int, data: Buffer) -> int:
    return blocking.write(table[number], data, _timeout(table[number]))


def _fstat(number: int) -> os.stat_result:
    mode, inode = table[number].file_type | 0o600, id(table[number])
    return os.stat_result((mode, inode, 0, 1, 0, 0, 0, 0, 0, 0))


def _lseek(number: int, position: int, whence: int) -> int:
    raise descriptors.error(errno.ESPIPE)


def _set_blocking(number: int, flag: bool) -> None:
    table[number].is_blocking = bool(flag)
    if table[number].is_stdin:
        files.reroute_standard_file(number)


def _pipe() -> tuple[int, int]:
    reader, writer = pipes.pipe()
    return descriptors.add(reader), descriptors.add(writer)


def _duplicable(number: int) -> Endpoint:
    if number not in table:
        os.fstat(number)
        raise refuse("duplicating a file's descriptor", remedy="open the file again")
    return table[number]


def _dup(number: int, /) -> int:
    return descriptors.add(_duplicable(number))


def _dup2(fd: int, fd2: int, inheritable: bool = True) -> int:
    endpoint = _duplicable(fd)
    if fd2 not in table and fd2 not in standard_streams.NUMBERS:
        raise refuse("duplicating a descriptor onto a number that a file may have")
    descriptors.add(endpoint, fd2)
    files.reroute_standard_file(fd2)
    return fd2


def _extend(name: str, ours: Callable[..., object]) -> None:
    """Makes `os.<name>` call `ours` for a descriptor in the table."""
    native = getattr(os, name)

    def either(fd: int, *arguments: Any) -> object:
        return (ours if isinstance(fd, int) and fd in table else native)(fd, *arguments)

    either.__doc__ = native.__doc__
    replace_builtins(os, **{name: either})


def install() -> None:
    # WASI gives this number two names, and the wrong one wins.
    vars(errno)["errorcode"][errno.EPIPE] = "EPIPE"
    for number in standard_streams.NUMBERS:
        descriptors.add(standard_streams.StandardStream(number), number)
    _extend("read", _read)
    _extend("readinto", _readinto)
    _extend("write", _write)
    _extend("close", descriptors.close)
    _extend("fstat", _fstat)
    _extend("lseek", _lseek)
    _extend("get_blocking", lambda number: table[number].is_blocking)
    _extend("set_blocking", _set_blocking)
    # There is no child process to inherit anything.
    _extend("get_inheritable", lambda number: False)
    _extend("set_inheritable", lambda number, flag: None)
    replace_builtins(os, pipe=_pipe, dup=_dup, dup2=_dup2)
