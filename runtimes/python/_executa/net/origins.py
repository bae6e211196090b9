"""Where a request goes, and whether the host can make it as the program wrote it."""

from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlsplit

from . import names
from .http_wire import Head, Unsupported


@dataclass(frozen=True)
class Origin:
    host: str
    port: int
    is_tls: bool = False

    def __str__(self) -> str:
        return f"{'https' if self.is_tls else 'http'}://{self.authority}"

    @cached_property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.is_tls else 80) else f"{host}:{self.port}"

    def named(self, name: str) -> Origin:
        """Grants go by name, also for a program that connects to the address that it looked up."""
        return replace(self, host=name) if names.has_address(name, self.host) else self

    def has_host(self, name: str) -> bool:
        return name.lower().rstrip(".") == self.host.lower().rstrip(".")

    def has_authority(self, authority: str) -> bool:
        if authority == self.authority:
            return True
        try:
            parts = urlsplit(f"//{authority}")
            return self.has_host(parts.hostname or "") and parts.port in (None, self.port)
        except ValueError:
            return False


def of_request(head: Head, origin: Origin) -> Origin:
    """Raises if the request would mean something else without the headers of its connection."""
    if head.method == b"CONNECT" or not head.target.startswith(b"/"):
        raise Unsupported("a request through a proxy")
    hosts, upgrades = head.headers.hosts, head.headers.upgrades
    if upgrades and set(upgrades) != {"h2c"}:
        raise Unsupported("upgrading a connection, as WebSocket does")
    if not hosts or hosts == [origin.authority]:
        return origin
    origin = origin.named(hosts[0].partition(":")[0])
    if not all(map(origin.has_authority, hosts)):
        raise Unsupported("a Host header that differs from the address connected to")
    return origin
