"""File objects on the descriptors that WASI does not know, which `io.FileIO` cannot use."""

import builtins
import io
import os
import sys
from collections.abc import Buffer
from typing import Any

from ..patching import replace_builtins
from . import descriptors, standard_streams


class RawFile(io.RawIOBase):
    def __init__(self, number: int, mode: str, closefd: bool) -> None:
        self.name, self.mode, self.closefd = number, mode, closefd

    def fileno(self) -> int:
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self.name

    def readable(self) -> bool:
        return "r" in self.mode or "+" in self.mode

    def writable(self) -> bool:
        return "r" not in self.mode or "+" in self.mode

    def readinto(self, buffer: Buffer, /) -> int | None:
        try:
            return os.readinto(self.fileno(), buffer)
        except BlockingIOError:
            return None

    def write(self, data: Buffer, /) -> int | None:
        try:
            return os.write(self.fileno(), data)
        except BlockingIOError:
            return None

    def close(self) -> None:
        if not self.closed:
            super().close()
            if self.closefd:
                os.close(self.name)


def reroute_standard_file(number: int) -> None:
    """Makes `sys.stdin`, `sys.stdout` or `sys.stderr` follow a change to its descriptor."""
    if number not in standard_streams.NUMBERS:
        return
    name = ("stdin", "stdout", "stderr")[number]
    ours = RawFile(number, "wb" if number else "rb", closefd=False)
    for file in (getattr(sys, name), getattr(sys, f"__{name}__")):
        buffer = getattr(file, "buffer", file)
        raw = getattr(buffer, "raw", buffer)
        if isinstance(raw, io.FileIO) and not raw.closed and raw.fileno() == number:
            for method in ("write",) if number else ("read", "readall", "readinto"):
                setattr(raw, method, getattr(ours, method))


def _is_ours(number: int, closefd: object) -> bool:
    """Whether C would get it wrong. It may have an untouched standard stream, if not to close."""
    endpoint = descriptors.table.get(number)
    if isinstance(endpoint, standard_streams.StandardStream) and not closefd:
        return endpoint.number != number or endpoint.references > 1 or not endpoint.is_blocking
    return endpoint is not None


def _open_ours(
    file: int,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: object = None,
) -> io.IOBase:
    if buffering == 0 and "b" not in mode:
        raise ValueError("can't have unbuffered text I/O")
    raw = RawFile(file, mode.replace("t", "").replace("b", "") + "b", closefd)
    if buffering == 0:
        return raw
    size = buffering if buffering > 1 else io.DEFAULT_BUFFER_SIZE
    if "+" in mode:
        raw.closefd = False
        raise io.UnsupportedOperation("File or stream is not seekable.")
    buffered = io.BufferedReader(raw, size) if raw.readable() else io.BufferedWriter(raw, size)
    if "b" in mode:
        return buffered
    text = io.TextIOWrapper(buffered, encoding, errors, newline, line_buffering=buffering == 1)
    vars(text)["mode"] = mode
    return text


def install() -> None:
    native = io.open

    def either(file: Any, *arguments: Any, **options: Any) -> Any:
        is_ours = type(file) is int and _is_ours(file, options.get("closefd", True))
        return (_open_ours if is_ours else native)(file, *arguments, **options)

    either.__doc__ = native.__doc__
    replace_builtins(io, open=either)
    vars(builtins)["open"] = io.open
