"""A file's bytes on their way to or from one of Anna's signed URLs."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from ._errors import AnnaError, ToolError
from ._wire import Json

PIECE_BYTES = 256 << 10
#: How long the store may stay silent.
TIMEOUT_SECONDS = 300

Content = bytes | IO[bytes]


def measure(content: Content, size: int | None) -> int:
    """How many bytes `content` has left. Whatever cannot be sent is refused here."""
    if isinstance(content, str | io.TextIOBase):
        raise TypeError("a file's content must be bytes: encode it, or open the file with 'rb'")
    source: Any = content
    if not hasattr(source, "read"):
        actual = memoryview(source).nbytes
    elif hasattr(source, "seekable") and source.seekable():
        start = source.tell()
        source.seek(0, io.SEEK_END)
        actual = max(source.tell() - start, 0)
        source.seek(start)
    elif size is None or size < 0:
        raise TypeError("a stream that cannot seek needs `size`, its length in bytes")
    else:
        return size
    if size not in (None, actual):
        raise ValueError(f"the content has {actual} bytes, but `size` is {size}")
    return int(actual)


def pieces(content: Content, size: int) -> Iterator[bytes]:
    """Fails before the last piece if the content is longer, so a wrong file is never whole."""
    source: Any = content if hasattr(content, "read") else io.BytesIO(content)
    left = size
    while True:
        piece = source.read(min(left, PIECE_BYTES)) if left else b""
        if left and not piece:
            raise ToolError(f"the content ended after {size - left} of its {size} bytes")
        left -= len(piece)
        if not left and source.read(1):
            raise ToolError(f"the content is longer than its size of {size} bytes")
        yield piece
        if not left:
            return


def put(ticket: Json, content: Content, size: int, content_type: str) -> str | None:
    """Returns the stored object's etag."""
    # Anna's own headers win, since the URL's signature covers them.
    headers = {"Content-Type": content_type, **(ticket.get("headers") or {})}
    headers["Content-Length"] = str(size)
    url = ticket.get("put_url") or ticket["presigned_url"]
    with _request("PUT", url, headers, pieces(content, size)) as response:
        etag: str | None = response.headers.get("ETag")
        return etag


class Download(io.RawIOBase):
    """Fails if it is cut short, which `HTTPResponse` lets pass when it is read in pieces."""

    _response: Any = None

    def __init__(self, url: str) -> None:
        self._response = _request("GET", url, {}, None)

    def readable(self) -> bool:
        return True

    def readall(self) -> bytes:
        with _reported("GET"):
            return bytes(self._response.read())

    def readinto(self, buffer: Any) -> int:
        with _reported("GET"):
            count = int(self._response.readinto(buffer))
        if not count and len(buffer) and (missing := getattr(self._response, "length", None)):
            raise ToolError(f"the file store hung up with {missing} bytes still to come")
        return count

    def close(self) -> None:
        if self._response is not None:
            self._response.close()
        super().close()


def _request(method: str, url: str, headers: Json, body: Iterable[bytes] | None) -> Any:
    # Imported late, as it would double the time that a native tool takes to start.
    from urllib.request import Request, urlopen

    with _reported(method):
        return urlopen(Request(url, body, headers, method=method), timeout=TIMEOUT_SECONDS)


@contextmanager
def _reported(method: str) -> Iterator[None]:
    """Its errors leave out the URL, which is a secret."""
    from http.client import IncompleteRead
    from urllib.error import HTTPError, URLError

    try:
        yield
    except HTTPError as error:
        error.close()
        raise ToolError(f"the file store answered a {method} with status {error.code}") from None
    except URLError as error:
        if isinstance(error.reason, AnnaError):
            raise error.reason from None
        raise ToolError(f"cannot reach the file store: {error.reason}") from error
    except (ConnectionError, TimeoutError, IncompleteRead) as error:
        raise ToolError(f"a {method} to the file store was cut short: {error}") from error
