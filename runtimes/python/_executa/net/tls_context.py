"""The class beneath `ssl.SSLContext`. It keeps its settings, and none of them reaches the host."""

import os
from typing import Any, NoReturn, Self

from .sockets import Socket
from .tls_streams import MemoryBIO, MemoryStream, SocketStream, refuse_tls

CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = range(3)
PROTOCOL_TLS_CLIENT = 16
PROTO_TLSv1_2, PROTO_MAXIMUM_SUPPORTED = 0x303, -1

type Path = str | bytes | os.PathLike[str]


class Setting[T]:
    """An attribute that `ssl.SSLContext` can reach through `super()`, as it does those of C."""

    def __init__(self, default: T) -> None:
        self._default = default

    def __get__(self, context: Context | None, owner: type | None = None) -> Any:
        return self if context is None else context._settings.get(self, self._default)

    def __set__(self, context: Context, value: T) -> None:
        context._settings[self] = value


class Context:
    options = Setting(0)
    verify_flags = Setting(0)
    minimum_version = Setting(PROTO_TLSv1_2)
    maximum_version = Setting(PROTO_MAXIMUM_SUPPORTED)
    post_handshake_auth = Setting(False)
    _host_flags = Setting(0)
    _msg_callback = sni_callback = keylog_filename = None

    _settings: dict[object, object]
    _protocol: int
    _verify_mode: int
    _check_hostname: bool

    def __new__(cls, protocol: int, /) -> Self:
        self = super().__new__(cls)
        self._settings, self._protocol = {}, protocol
        self._check_hostname = protocol == PROTOCOL_TLS_CLIENT
        self._verify_mode = CERT_REQUIRED if self._check_hostname else CERT_NONE
        return self

    @property
    def protocol(self) -> int:
        return self._protocol

    @property
    def verify_mode(self) -> int:
        return self._verify_mode

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if mode not in (CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED):
            raise ValueError("invalid value for verify_mode")
        if mode == CERT_NONE and self._check_hostname:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        self._verify_mode = mode

    @property
    def check_hostname(self) -> bool:
        return self._check_hostname

    @check_hostname.setter
    def check_hostname(self, flag: bool) -> None:
        self._check_hostname = bool(flag)
        if flag and self._verify_mode == CERT_NONE:
            self._verify_mode = CERT_REQUIRED

    def load_verify_locations(
        self, cafile: Path | None = None, capath: Path | None = None, cadata: object = None
    ) -> None:
        """Accepted, because most clients load certifi's roots. The host uses its own."""
        if cafile is None and capath is None and cadata is None:
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        if cafile is not None:
            os.stat(cafile)

    def set_default_verify_paths(self) -> None:
        """The host has loaded them."""

    def set_ciphers(self, ciphers: str, /) -> None:
        """The host chooses."""

    def set_ecdh_curve(self, name: str, /) -> None:
        """The host chooses."""

    def _set_alpn_protocols(self, protocols: bytes, /) -> None:
        """None is ever selected, so clients speak HTTP/1.1."""

    def load_cert_chain(self, *arguments: object, **options: object) -> NoReturn:
        refuse_tls("a TLS certificate of the program's own")

    def _refuse_listing(self, binary_form: bool = False) -> NoReturn:
        refuse_tls("listing TLS ciphers or trusted certificates")

    get_ciphers = get_ca_certs = cert_store_stats = _refuse_listing

    def _wrap_socket(
        self, sock: Socket, server_side: bool, server_hostname: str | None = None, **_: object
    ) -> SocketStream:
        _require_client(server_side)
        return SocketStream(self, sock, server_hostname)

    def _wrap_bio(
        self,
        incoming: MemoryBIO,
        outgoing: MemoryBIO,
        server_side: bool,
        server_hostname: str | None = None,
        **_: object,
    ) -> MemoryStream:
        _require_client(server_side)
        return MemoryStream(self, incoming, outgoing, server_hostname)


def _require_client(server_side: bool) -> None:
    if server_side:
        refuse_tls("being a TLS server")
