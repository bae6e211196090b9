"""The class beneath `socket.socket`, and the functions of `_socket` that take a descriptor."""

import _socket
import errno
import operator
import stat
from _socket import AF_INET, AF_INET6, SOCK_STREAM, SOL_SOCKET
from collections.abc import Buffer, Iterable
from typing import Any, NoReturn

from ..patching import replace_builtins
from ..refusals import refuse
from . import blocking, descriptors, names, pipes
from .connection import ONLY_HTTP, Connection
from .descriptors import error, find
from .origins import Origin

AF_UNIX = 3
#: Names that programs mention and WASI lacks. Their values are free in its numbering.
CONSTANTS = {
    "AF_UNIX": AF_UNIX,
    "MSG_OOB": 1,
    "SOCK_RAW": 3,
    "SO_BROADCAST": 6,
    "SO_LINGER": 13,
    "SO_REUSEPORT": 15,
}
#: `connect` cannot know what will be sent, but these belong to other protocols: FTP, SSH, Telnet,
#: mail, WHOIS, DNS, LDAP and the common databases.
OTHER_PROTOCOLS_PORTS = frozenset(
    {21, 22, 23, 25, 43, 53, 110, 143, 389, 465, 587, 636, 993, 995, 1433, 3306, 5432, 6379, 27017}
)
#: The most that one `sendmsg` copies, unless it must send everything.
GATHERED_BYTES = 256 << 10
ANY_ADDRESS = ("", "0.0.0.0", "::")

type Address = tuple[Any, ...] | str


class Socket:
    # `socket.socket` adds `__weakref__`, so this class must not have it.
    __slots__ = ("_family", "_is_bound", "_number", "_options", "_proto", "_timeout")

    def __init__(
        self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None
    ) -> None:
        self._number = -1
        if fileno is None:
            family = AF_INET if family == -1 else family
            _check_kind(family, type)
            fileno = descriptors.add(Connection())
        elif find(fileno).file_type != stat.S_IFSOCK:
            raise error(errno.ENOTSOCK)
        elif family == -1:
            family = AF_INET if isinstance(find(fileno), Connection) else AF_UNIX
        self._number, self._family, self._proto = fileno, int(family), max(proto, 0)
        self._options: dict[tuple[int, int], int | bytes] = {}
        self._is_bound = False
        is_non_blocking = type != -1 and type & _socket.SOCK_NONBLOCK
        self._timeout = 0.0 if is_non_blocking else _socket.getdefaulttimeout()
        if self._timeout is not None:
            find(self._number).is_blocking = False

    def __del__(self) -> None:
        if getattr(self, "_number", -1) in descriptors.table:
            Socket.close(self)

    @property
    def family(self) -> int:
        return self._family

    @property
    def type(self) -> int:
        return SOCK_STREAM

    @property
    def proto(self) -> int:
        return self._proto

    @property
    def timeout(self) -> float | None:
        return self._timeout

    def fileno(self) -> int:
        return self._number

    def detach(self) -> int:
        number, self._number = self._number, -1
        return number

    def close(self) -> None:
        if (number := Socket.detach(self)) != -1:
            descriptors.close(number)

    def gettimeout(self) -> float | None:
        return self._timeout

    def settimeout(self, seconds: float | None, /) -> None:
        if seconds is not None and not seconds >= 0:
            raise ValueError("Timeout value out of range")
        find(self._number).is_blocking = seconds is None
        self._timeout = None if seconds is None else float(seconds)

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setblocking(self, flag: bool, /) -> None:
        Socket.settimeout(self, None if flag else 0)

    def setsockopt(self, level: int, name: int, value: int | Buffer | None, size: int = 0) -> None:
        """Options are kept for `getsockopt`. The host tunes the real connection itself."""
        find(self._number)
        self._options[level, name] = int(value) if isinstance(value, int) else bytes(value or size)

    def getsockopt(self, level: int, name: int, size: int = 0, /) -> int | bytes:
        find(self._number)
        default = SOCK_STREAM if (level, name) == (SOL_SOCKET, _socket.SO_TYPE) else 0
        value = self._options.get((level, name), default)
        raw = value.to_bytes(4, "little", signed=True) if isinstance(value, int) else value
        return raw[:size] if size else int.from_bytes(raw[:4], "little", signed=True)

    def connect(self, address: Address, /) -> None:
        """Only notes the address: the host connects when there is a request to send."""
        connection = find(self._number)
        if not isinstance(connection, Connection) or connection.origin:
            raise error(errno.EISCONN)
        host, port = _host_and_port(address)
        if port in OTHER_PROTOCOLS_PORTS:
            raise refuse(f"connecting to port {port}, which is not for HTTP", remedy=ONLY_HTTP)
        connection.origin = Origin(names.checked(host), port)

    def connect_ex(self, address: Address, /) -> int:
        """Programs call this to learn whether a port is open, which cannot be known."""
        refuse("probing a port with connect_ex", remedy=ONLY_HTTP)
        return errno.ENOTSUP

    def bind(self, address: Address, /) -> None:
        """HTTP clients bind to any address and any port, which asks for nothing."""
        host, port = _host_and_port(address)
        if port or host not in ANY_ADDRESS:
            _refuse_listening()
        self._is_bound = True

    def listen(self, backlog: int = 0, /) -> NoReturn:
        _refuse_listening()

    def _accept(self) -> NoReturn:
        _refuse_listening()

    def getsockname(self) -> Address:
        connection = find(self._number)
        if not isinstance(connection, Connection):
            return ""
        if self._is_bound and not connection.origin:
            _refuse_listening()
        return self._address("::" if self._family == AF_INET6 else "0.0.0.0", 0)

    def getpeername(self) -> Address:
        connection = find(self._number)
        if not isinstance(connection, Connection):
            return ""
        if connection.origin is None:
            raise error(errno.ENOTCONN)
        return self._address(connection.origin.host, connection.origin.port)

    def shutdown(self, how: int, /) -> None:
        find(self._number).shutdown(reading=how != _socket.SHUT_WR, writing=how != _socket.SHUT_RD)

    def send(self, data: Buffer, flags: int = 0, /) -> int:
        timeout = self._patience(flags) if flags else self._timeout
        return blocking.write(find(self._number), data, timeout)

    def sendall(self, data: Buffer, flags: int = 0, /) -> None:
        blocking.write_all(find(self._number), data, self._patience(flags))

    def sendmsg(
        self,
        buffers: Iterable[Buffer],
        ancillary: Iterable[object] = (),
        flags: int = 0,
        address: object = None,
        /,
    ) -> int:
        """Without this, asyncio's `writelines` loses a buffer whenever the socket is full."""
        if list(ancillary):
            raise refuse("ancillary data on a socket")
        gathered, timeout = bytearray(), self._patience(flags)
        for buffer in buffers:
            room = None if timeout is None else GATHERED_BYTES - len(gathered)
            if room == 0:
                break
            gathered += memoryview(buffer).cast("B")[:room]
        return blocking.write(find(self._number), gathered, timeout)

    def sendto(self, data: Buffer, *flags_and_address: object) -> int:
        """A stream goes where it is connected."""
        return Socket.send(self, data)

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if size < 0:
            raise ValueError("negative buffersize in recv")
        if not flags:
            return blocking.read(find(self._number), size, self._timeout)
        endpoint, timeout = find(self._number), self._patience(flags)
        peek = bool(flags & _socket.MSG_PEEK)
        pieces = [blocking.read(endpoint, size, timeout, peek=peek)]
        wants_all = flags & _socket.MSG_WAITALL and timeout is None and not peek
        while wants_all and pieces[-1] and (size := size - len(pieces[-1])):
            pieces.append(blocking.read(endpoint, size, timeout))
        return b"".join(pieces)

    def recv_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> int:
        if nbytes < 0:
            raise ValueError("negative buffersize in recv_into")
        return blocking.read_into(buffer, nbytes, lambda size: Socket.recv(self, size, flags))

    def recvfrom(self, size: int, flags: int = 0, /) -> tuple[bytes, None]:
        return Socket.recv(self, size, flags), None

    def recvfrom_into(self, buffer: Buffer, nbytes: int = 0, flags: int = 0) -> tuple[int, None]:
        return Socket.recv_into(self, buffer, nbytes, flags), None

    def _address(self, host: str, port: int) -> Address:
        return (host, port, 0, 0) if self._family == AF_INET6 else (host, port)

    def _patience(self, flags: int) -> float | None:
        if flags & CONSTANTS["MSG_OOB"]:
            raise refuse("out-of-band data on a socket")
        return 0 if flags & _socket.MSG_DONTWAIT else self._timeout


def _is_stream(kind: int) -> bool:
    return kind == -1 or kind & ~(_socket.SOCK_NONBLOCK | _socket.SOCK_CLOEXEC) == SOCK_STREAM


def _check_kind(family: int, kind: int) -> None:
    if family not in (AF_INET, AF_INET6):
        raise refuse("a Unix-domain or other local socket", errno.EAFNOSUPPORT, ONLY_HTTP)
    if not _is_stream(kind):
        raise refuse("a UDP or raw socket", errno.EPROTONOSUPPORT, ONLY_HTTP)


def _host_and_port(address: Address) -> tuple[str, int]:
    if not isinstance(address, tuple) or len(address) < 2:
        raise TypeError(f"an address must be a tuple (host, port), not {type(address).__name__}")
    port = operator.index(address[1])
    if not 0 <= port <= 0xFFFF:
        raise OverflowError("port must be 0-65535.")
    return names.as_text(address[0]), port


def _refuse_listening() -> NoReturn:
    raise refuse("listening on a port", errno.EACCES, ONLY_HTTP)


def _socketpair(family: int = AF_UNIX, kind: int = -1, proto: int = 0, /) -> tuple[Socket, ...]:
    if not _is_stream(kind):
        raise refuse("a pair of datagram sockets", errno.EPROTONOSUPPORT)
    return tuple(Socket(family, kind, proto, descriptors.add(end)) for end in pipes.socket_pair())


def install() -> None:
    # With `has_ipv6`, urllib3 would try to listen when it is imported. IPv6 URLs work without it.
    vars(_socket).update(CONSTANTS, socket=Socket, SocketType=Socket, has_ipv6=False)
    replace_builtins(
        _socket,
        socketpair=_socketpair,
        dup=lambda number: descriptors.add(find(number)),
        close=lambda number: descriptors.close(number),
    )
