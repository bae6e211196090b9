"""`urllib.request` in the sandbox: it fails with an `AnnaError`, and can use its call's secrets.

A request streams through the runtime's sockets, where it cannot name its call. If the host refuses
it, nothing was sent, so it is made again as a reverse call, which can. That one either passes,
because only the secrets of overlapping calls were in the way, or gets the host's own reason.
"""

import base64
import http.client
import io
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any
from urllib.error import URLError
from urllib.parse import urldefrag
from urllib.request import Request
from urllib.response import addinfourl

from ._context import Context, running
from ._errors import HTTP_FAILED, HTTP_REFUSED, AnnaError

#: The most that `sandbox/http` carries.
MAX_WHOLE_BODY = 8 << 20
PIECE_BYTES = 256 << 10
#: Headers about the connection, which is the host's business.
_HOSTS_HEADERS = ("host", "connection", "content-length", "transfer-encoding")
#: In the text of the runtime's error for a request that the host did not allow.
_REFUSAL = "the sandbox refused"
_TRANSPORT_ERRORS = (OSError, http.client.IncompleteRead, http.client.BadStatusLine)


def install() -> None:
    """Changes the base of every opener's handlers, so `build_opener` works as `urlopen` does."""
    base: Any = urllib.request.AbstractHTTPHandler
    do_open = base.do_open

    def open_in_sandbox(handler: Any, connection: Any, request: Request, **options: Any) -> Any:
        return _open(request, lambda: do_open(handler, connection, request, **options))

    base.do_open = open_in_sandbox


def _open(request: Request, stream: Callable[[], Any]) -> Any:
    is_whole = _read_ahead(request)
    try:
        response = stream()
    except _TRANSPORT_ERRORS as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            raise
        if not (isinstance(cause, ConnectionRefusedError) and _REFUSAL in str(cause)):
            raise _failure(cause) from error
        context = running.get(None)
        if context is None or not is_whole:
            refusal = AnnaError(HTTP_REFUSED, str(cause.strerror), {"errorCode": "HTTP_REFUSED"})
            raise URLError(refusal) from error
    else:
        response.__class__ = _Streamed
        return response
    return _open_by_name(context, request)


def _failure(cause: object) -> URLError:
    return URLError(AnnaError(HTTP_FAILED, str(cause), {"errorCode": "HTTP_FAILED"}))


def _reporting(read: Callable[..., Any]) -> Any:
    def reporting(*arguments: Any, **options: Any) -> Any:
        try:
            return read(*arguments, **options)
        except (TimeoutError, URLError):
            raise
        except _TRANSPORT_ERRORS as error:
            raise _failure(error) from error

    return reporting


class _Streamed(http.client.HTTPResponse):
    """A failure within the body has the same form as one before it."""

    read = _reporting(http.client.HTTPResponse.read)
    read1 = _reporting(http.client.HTTPResponse.read1)
    readinto = _reporting(http.client.HTTPResponse.readinto)
    readline = _reporting(http.client.HTTPResponse.readline)


def _read_ahead(request: Request) -> bool:
    """Whether the body is small enough to be sent twice. If so, it is now a buffer."""
    data: Any = request.data
    if data is None:
        return True
    if not hasattr(data, "read"):
        try:
            return memoryview(data).nbytes <= MAX_WHOLE_BODY
        except TypeError:
            pass
    declared = request.get_header("Content-length")
    start, rest = bytearray(), iter(_pieces(data))
    for piece in rest:
        start += piece
        if len(start) > MAX_WHOLE_BODY:
            # Setting `data` drops the length.
            request.data = chain([bytes(start)], rest)
            if declared is not None:
                request.add_unredirected_header("Content-length", declared)
            return False
    request.data = start
    request.remove_header("Transfer-encoding")
    request.add_unredirected_header("Content-length", str(len(start)))
    return True


def _pieces(data: Any) -> Iterable[bytes]:
    def read() -> Iterator[bytes]:
        while piece := data.read(PIECE_BYTES):
            yield piece.encode("latin-1") if isinstance(piece, str) else piece

    return read() if hasattr(data, "read") else data


class _Whole(addinfourl):
    """Adds the parts of `http.client.HTTPResponse` that callers of `urlopen` use."""

    @property
    def reason(self) -> str:
        return http.client.responses.get(self.code or 0, "")

    msg = reason

    def getheader(self, name: str, default: str | None = None) -> str | None:
        return ", ".join(self.headers.get_all(name, [])) or default

    def getheaders(self) -> list[tuple[str, str]]:
        return self.headers.items()


def _open_by_name(context: Context, request: Request) -> _Whole:
    headers = request.header_items()
    params: dict[str, Any] = {
        "method": request.get_method(),
        "url": urldefrag(request.full_url).url,
        "headers": [[k, _text(v)] for k, v in headers if k.lower() not in _HOSTS_HEADERS],
    }
    data: Any = request.data
    if data is not None:
        params["body_b64"] = base64.b64encode(data).decode()
    if isinstance(timeout := getattr(request, "timeout", None), int | float):
        params["timeout_ms"] = max(1, round(timeout * 1000))
    try:
        reply = context.call("sandbox/http", params)
    except AnnaError as error:
        if error.name == "HTTP_TIMEOUT":
            raise TimeoutError("timed out") from error
        raise URLError(error) from error

    message = http.client.HTTPMessage()
    for name, value in reply["headers"]:
        message[name] = value
    body = io.BytesIO(base64.b64decode(reply["body_b64"]))
    return _Whole(body, message, request.full_url, reply["status"])


def _text(value: object) -> str:
    """A header's value, which urllib also takes as bytes or a number."""
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
