"""Looks names up through the host, which answers for those that requests may go to."""

import _socket
import re
import sys
from _socket import AF_INET, AF_INET6, EAI_FAIL, EAI_NONAME, SOCK_DGRAM, SOCK_STREAM, gaierror
from typing import Any, NoReturn

from ..patching import replace_builtins
from ..refusals import refuse

_NAME = re.compile(r"[-\w.]+", re.ASCII)
_PROTOCOLS = {SOCK_STREAM: _socket.IPPROTO_TCP, SOCK_DGRAM: _socket.IPPROTO_UDP}
#: These modules only connect to what they look up. The host resolves a request's name itself, so
#: for them a name stands for itself.
_CONNECTORS = ("socket.", "asyncio.", "urllib3.", "aiohttp.", "anyio.")
#: These look up on behalf of their callers.
_RELAYS = {"getaddrinfo", "run_in_executor"}
MAX_REMEMBERED = 1024

_ask_host = _socket.getaddrinfo
#: The latest names that were looked up, each with one of its addresses. An ordered set.
_answers: dict[tuple[str, str], None] = {}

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


def has_address(name: str, address: str) -> bool:
    """Whether a lookup said so."""
    return (name.lower().rstrip("."), address) in _answers


def _look_up(name: str, family: int) -> list[str]:
    if _family_of(name):
        return [name]
    if name.lower() == "localhost":
        found = ["127.0.0.1", "::1"]
    else:
        found = [str(entry[4][0]) for entry in _ask_host(name, None, 0, SOCK_STREAM)]
    name = name.lower().rstrip(".")
    for address in found:
        _answers.pop((name, address), None)
        _answers[name, address] = None
    while len(_answers) > MAX_REMEMBERED:
        del _answers[next(iter(_answers))]
    if found := [address for address in found if family in (0, _family_of(address))]:
        return found
    raise gaierror(EAI_NONAME, "Name or service not known")


def _is_for_connecting() -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_name in _RELAYS:
        frame = frame.f_back
    return f"{frame.f_globals.get('__name__')}.".startswith(_CONNECTORS)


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
    if flags & _socket.AI_NUMERICHOST and not _family_of(name):
        raise gaierror(EAI_NONAME, "Name or service not known")
    found = [name] if _is_for_connecting() else _look_up(name, family)
    families = {address: _family_of(address) or family or AF_INET for address in found}
    return [
        (its, kind, protocol, "", (address, number, 0, 0) if its == AF_INET6 else (address, number))
        for address, its in families.items()
        for kind, protocol in _PROTOCOLS.items()
        if type in (0, kind) and proto in (0, protocol)
    ]


def _refuse_lookup(*_: object) -> NoReturn:
    refusal = refuse("a reverse DNS lookup")
    raise gaierror(EAI_FAIL, refusal.strerror)


def _gethostbyname_ex(host: Host, /) -> tuple[str, list[str], list[str]]:
    name = checked(as_text(host) or "0.0.0.0")
    return name, [], _look_up(name, AF_INET)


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
        gethostbyname=lambda host: _gethostbyname_ex(host)[2][0],
        gethostbyname_ex=_gethostbyname_ex,
        gethostbyaddr=lambda address: _refuse_lookup(),
    )
