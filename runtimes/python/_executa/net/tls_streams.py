"""What `ssl.SSLSocket` and `ssl.SSLObject` wrap. Bytes pass as they are, and the host encrypts."""

import weakref
from collections.abc import Buffer
from typing import NoReturn

from ..refusals import refuse
from . import blocking, descriptors, tls_errors
from .connection import ONLY_HTTP, TLS_HELLO, TLS_WELCOME, Connection
from .sockets import Socket
from .tls_errors import SSLEOFError, SSLError, SSLWantReadError, SSLWantWriteError

HOST_DOES_TLS = "the host makes and verifies each TLS connection itself"


def refuse_tls(what: str) -> NoReturn:
    raise SSLError(tls_errors.SSL_ERROR_SSL, refuse(what, remedy=HOST_DOES_TLS).strerror)


def _want_read() -> SSLWantReadError:
    return SSLWantReadError(tls_errors.SSL_ERROR_WANT_READ, "The operation did not complete (read)")


class MemoryBIO:
    def __init__(self) -> None:
        self._unread = bytearray()
        self._is_ended = False

    @property
    def pending(self) -> int:
        return len(self._unread)

    @property
    def eof(self) -> bool:
        return self._is_ended and not self._unread

    def read(self, size: int = -1, /) -> bytes:
        return descriptors.take(self._unread, self.pending if size < 0 else size)

    def write(self, data: Buffer, /) -> int:
        if self._is_ended:
            raise SSLError("cannot write() after write_eof()")
        before = self.pending
        self._unread += data
        return self.pending - before

    def write_eof(self) -> None:
        self._is_ended = True


class Stream:
    """The guest sees nothing of the real connection, so each fact about it is None."""

    server_side = session_reused = False
    session = None

    def __init__(self, context: object, server_hostname: str | None) -> None:
        self.context, self.server_hostname = context, server_hostname

    def do_handshake(self) -> None:
        raise NotImplementedError

    def _read(self, size: int) -> bytes:
        raise NotImplementedError

    def read(self, size: int, buffer: Buffer | None = None, /) -> bytes | int:
        self.do_handshake()
        if buffer is not None:
            return blocking.read_into(buffer, max(size, 0), self._read)
        if size < 0:
            raise ValueError("size should not be negative")
        return self._read(size) if size else b""

    def pending(self) -> int:
        return 0

    def getpeercert(self, binary_form: bool = False, /) -> None:
        refuse_tls("reading a server's certificate")

    def get_channel_binding(self, kind: str = "tls-unique") -> NoReturn:
        refuse_tls("TLS channel binding")

    def _unknown(self) -> None:
        return None

    cipher = shared_ciphers = compression = version = selected_alpn_protocol = _unknown
    get_verified_chain = get_unverified_chain = _unknown


class SocketStream(Stream):
    def __init__(self, context: object, socket: Socket, server_hostname: str | None) -> None:
        super().__init__(context, server_hostname)
        self._socket = weakref.ref(socket)
        self._has_shaken_hands = False

    def _owner(self) -> Socket:
        """The socket holds this object, and must close as soon as the program lets go of it."""
        if (socket := self._socket()) is None:
            raise SSLError("Underlying socket has been closed.")
        return socket

    def do_handshake(self) -> None:
        if not self._has_shaken_hands:
            connection = descriptors.find(self._owner().fileno())
            if not isinstance(connection, Connection):
                refuse_tls("TLS on a pair of sockets")
            connection.start_tls(self.server_hostname)
            self._has_shaken_hands = True

    def _read(self, size: int) -> bytes:
        try:
            return Socket.recv(self._owner(), size)
        except BlockingIOError:
            raise _want_read() from None
        except TimeoutError:
            raise TimeoutError("The read operation timed out") from None

    def write(self, data: Buffer, /) -> int:
        self.do_handshake()
        try:
            return Socket.send(self._owner(), data)
        except BlockingIOError:
            text = "The operation did not complete (write)"
            raise SSLWantWriteError(tls_errors.SSL_ERROR_WANT_WRITE, text) from None

    def shutdown(self) -> Socket:
        return self._owner()


class MemoryStream(Stream):
    """Its bytes travel by way of the program, so a greeting proves that a `Connection` has them."""

    def __init__(
        self, context: object, incoming: MemoryBIO, outgoing: MemoryBIO, server_hostname: str | None
    ) -> None:
        super().__init__(context, server_hostname)
        self._incoming, self._outgoing = incoming, outgoing
        self._has_greeted = self._has_shaken_hands = False

    def do_handshake(self) -> None:
        if self._has_shaken_hands:
            return
        if not self._has_greeted:
            self._outgoing.write(TLS_HELLO + (self.server_hostname or "").encode() + b"\n")
            self._has_greeted = True
        if self._incoming.eof:
            raise SSLEOFError(tls_errors.SSL_ERROR_EOF, "EOF occurred in violation of protocol")
        if self._incoming.pending < len(TLS_WELCOME):
            raise _want_read()
        if self._incoming.read(len(TLS_WELCOME)) != TLS_WELCOME:
            raise refuse("TLS over anything but a socket", remedy=ONLY_HTTP)
        self._has_shaken_hands = True

    def _read(self, size: int) -> bytes:
        if not self._incoming.pending and not self._incoming.eof:
            raise _want_read()
        return self._incoming.read(size)

    def write(self, data: Buffer, /) -> int:
        self.do_handshake()
        return self._outgoing.write(data)

    def pending(self) -> int:
        return self._incoming.pending if self._has_shaken_hands else 0

    def getpeercert(self, binary_form: bool = False, /) -> None:
        # asyncio asks after every handshake, and would fail the connection on an error.
        if binary_form:
            super().getpeercert(binary_form)

    def shutdown(self) -> None:
        """There is no alert to send."""
