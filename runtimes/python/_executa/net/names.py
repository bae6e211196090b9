"""Only the host resolves names, so here a name stands for itself and no address is made up."""

import _socket
import re
from _socket import AF_INET, AF_INET6, EAI_FAIL, EAI_NONAME, SOCK_DGRAM, SOCK_STREAM, gaierror
from typing import Any, NoReturn

from ..refusals import refuse
from ..patching import replace_builtins

_NAME = re.compile(r"[-\w.]+", re.ASCII)
_PROTOCOLS = {SOCK_STREAM: _socket.IPPROTO_TCP, SOCK_DGRAM: _socket.IPPROTO_UDP}

type Host = str | bytes | bytearray


def as_text(host: Host) -> str:
    if isinstance(host, str):
        return host if host.isascii() else host.encode("idna").decode()
    if not isinstance(host, bytes | bytearray):
        raise TypeError(f"str, bytes or bytearray expected, not {type(host).__name__}")
    return host.decode("latin-1")


def checked(host: str) -> str:
    """`host`, if it is a name or an address, and so safe to put in a URL."""
    if not _NAME.fullmatch(host) and not _family_of(host):
        raise gaierror(EAI_NONAME, "Name or service not known")
    return host


def _family_of(host: str) -> int | None:
    """None unless `host` is an address."""
    for family in (AF_INET, AF_INET6):
        try:
            _socket.inet_pton(family, host)
        except OSError, ValueError:
            continue
        return family
    return None


def _port_number(service: Host | int | None) -> int:
    if service is None or isinstance(service, int):
        return service or 0
    try:
        text = as_text(service) or "0"
        return int(text) if text.isdigit() else _socket.getservbyname(text)
    except OSError:
        raise gaierror(_socket.EAI_SERVICE, "Servname not supported for ai_socktype") from None


def _getaddrinfo(
    host: Host | None,
    port: Host | int | None,
    family: int = 0,
    type: int = 0,
    proto: int = 0,
    flags: int = 0,
) -> list[tuple[int, int, int, str, tuple[Any, ...]]]:
    if host is None:
        passive, loopback = ("::", "::1") if family == AF_INET6 else ("0.0.0.0", "127.0.0.1")
        host = passive if flags & _socket.AI_PASSIVE else loopback
    name, number = checked(as_text(host)), _port_number(port)
    literal = _family_of(name)
    if flags & _socket.AI_NUMERICHOST and not literal:
        raise gaierror(EAI_NONAME, "Name or service not known")
    family = literal or family or AF_INET
    address = (name, number, 0, 0) if family == AF_INET6 else (name, number)
    return [
        (family, kind, protocol, "", address)
        for kind, protocol in _PROTOCOLS.items()
        if type in (0, kind) and proto in (0, protocol)
    ]


def _refuse_lookup(*_: object) -> NoReturn:
    refusal = refuse("a DNS lookup", remedy="the host resolves the name in an HTTP request's URL")
    raise gaierror(EAI_FAIL, refusal.strerror)


def _gethostbyname(host: Host, /) -> str:
    name = as_text(host)
    if name.lower() == "localhost":
        return "127.0.0.1"
    return name if _family_of(name) == AF_INET else _refuse_lookup()


def _getnameinfo(address: tuple[Any, ...], flags: int, /) -> tuple[str, str]:
    if not flags & _socket.NI_NUMERICHOST or not _family_of(address[0]):
        _refuse_lookup()
    try:
        is_numeric = flags & _socket.NI_NUMERICSERV
        return address[0], str(address[1]) if is_numeric else _socket.getservbyport(address[1])
    except OSError:
        return address[0], str(address[1])


def install() -> None:
    replace_builtins(
        _socket,
        getaddrinfo=_getaddrinfo,
        getnameinfo=_getnameinfo,
        gethostbyname=_gethostbyname,
        gethostbyname_ex=lambda host: (host, [], [_gethostbyname(host)]),
        gethostbyaddr=lambda address: _refuse_lookup(),
    )
