"""`urllib.request` in the sandbox, as a reverse call: a request then names its invoke."""

import base64
import http.client
import io
import urllib.request
from typing import Any
from urllib.error import URLError
from urllib.parse import urldefrag
from urllib.response import addinfourl

from ._context import running
from ._errors import AnnaError

#: Headers about the connection, which is the host's business.
_HOSTS_HEADERS = ("host", "connection", "content-length", "transfer-encoding")


def install() -> None:
    """Changes the handler that every opener gets, so `build_opener` works as `urlopen` does."""
    handler: Any = urllib.request.HTTPHandler
    handler.http_open = handler.https_open = _open
    handler.https_request = handler.http_request


class _Response(addinfourl):
    """Adds the parts of `http.client.HTTPResponse` that callers of `urlopen` use."""

    @property
    def reason(self) -> str:
        return http.client.responses.get(self.code or 0, "")

    msg = reason

    def getheader(self, name: str, default: str | None = None) -> str | None:
        return ", ".join(self.headers.get_all(name, [])) or default

    def getheaders(self) -> list[tuple[str, str]]:
        return self.headers.items()


def _open(_handler: urllib.request.HTTPHandler, request: urllib.request.Request) -> _Response:
    context = running.get(None)
    if context is None:
        raise URLError("the sandbox makes requests only while a tool is being called")
    headers = request.header_items()
    params = {
        "method": request.get_method(),
        "url": urldefrag(request.full_url).url,
        "headers": [[k, _text(v)] for k, v in headers if k.lower() not in _HOSTS_HEADERS],
    }
    if request.data is not None:
        params["body_b64"] = base64.b64encode(_join(request.data)).decode()
    try:
        reply = context.call("sandbox/http", params)
    except AnnaError as error:
        raise URLError(error) from error

    message = http.client.HTTPMessage()
    for name, value in reply["headers"]:
        message[name] = value
    body = io.BytesIO(base64.b64decode(reply["body_b64"]))
    return _Response(body, message, request.full_url, reply["status"])


def _text(value: object) -> str:
    """A header's value, which urllib also takes as bytes or a number."""
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _join(data: Any) -> bytes:
    """A request's body, which urllib takes as a file, a buffer or an iterable of buffers."""
    if hasattr(data, "read"):
        return bytes(data.read())
    try:
        return memoryview(data).tobytes()
    except TypeError:
        return b"".join(data)
