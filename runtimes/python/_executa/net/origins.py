"""Where a request goes, and whether the host can make it as the program wrote it."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from . import names
from .http_wire import Head, Headers, Unsupported

#: The host owns the connection, and `wasi:http` rejects most of these.
CONNECTION_HEADERS = {
    "connection",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
}


@dataclass(frozen=True)
class Origin:
    host: str
    port: int
    is_tls: bool = False

    def __str__(self) -> str:
        return f"{'https' if self.is_tls else 'http'}://{self.authority}"

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.is_tls else 80) else f"{host}:{self.port}"

    def named(self, name: str) -> Origin:
        """Grants go by name, also for a program that connects to the address that it looked up."""
        return replace(self, host=name) if names.has_address(name, self.host) else self

    def named_by(self, head: Head) -> Origin:
        return self.named(next(iter(head.values("host")), "").partition(":")[0])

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


def for_the_host(head: Head, origin: Origin) -> Headers:
    """The headers but those that steer a connection. Raises where that would change the meaning."""
    if head.method == "CONNECT" or not head.target.startswith("/"):
        raise Unsupported("a request through a proxy")
    if "upgrade" in head.names and set(head.values("upgrade")) - {"h2c"}:
        raise Unsupported("upgrading a connection, as WebSocket does")
    if not all(map(origin.has_authority, head.values("host"))):
        raise Unsupported("a Host header that differs from the address connected to")
    return [header for header in head.headers if header[0] not in CONNECTION_HEADERS]
