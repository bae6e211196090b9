"""HTTP/1.1 as bytes: reads the requests that a program writes, and writes responses for it."""

import functools
import re
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus

#: Together these keep within what the host holds for a request.
MAX_HEAD_BYTES = 64 << 10
MAX_HEADERS = 500

CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
LAST_CHUNK = b"0\r\n\r\n"

_TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_REQUEST_LINE = re.compile(rb"(%s) ([^\0- \x7f]+) HTTP/1\.([01])\r?" % _TOKEN)
_START_OF_REQUEST_LINE = re.compile(rb"[-_A-Za-z]*( [^\0- \x7f]*( [HTP/.01]*)?)?\r?")
_HEADER = re.compile(rb"\n(%s):([^\0-\x08\x0a-\x1f\x7f]*+)\r?$" % _TOKEN, re.MULTILINE)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_END_OF_LINE = re.compile(rb"\n")
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]+)[ \t]*(;.*)?")
_HEAD_TOO_LARGE = f"a request with more than {MAX_HEAD_BYTES >> 10} KiB of headers"
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_LENGTH = re.compile("[0-9]{1,18}")
_CONTENT_LENGTH = re.compile(rb"\r\nContent-Length: ([^\r]*)")
_STATUS_LINES = {each.value: f"HTTP/1.1 {each.value} {each.phrase}".encode() for each in HTTPStatus}

#: The host owns the connection, and `wasi:http` rejects most of these.
_CONNECTION_HEADERS = {
    b"connection",
    b"expect",
    b"host",
    b"http2-settings",
    b"keep-alive",
    b"proxy-authenticate",
    b"proxy-authorization",
    b"proxy-connection",
    b"te",
    b"transfer-encoding",
    b"upgrade",
}
#: A client sends the same headers with most of its requests, so this many sets are kept as parsed.
_KEPT_HEADERS = 8


class Unsupported(Exception):
    """Bytes that cannot become a request. The text says what they were."""

    def __init__(self, what: str = "sending bytes that are not HTTP/1.1 on a socket") -> None:
        super().__init__(what)


class Headers:
    """Those of a request, and what they say. Requests share them, so they never change."""

    def __init__(self, text: bytes) -> None:
        outgoing: list[bytes] = []
        #: The items of each header that is read here, in lower case.
        items: dict[bytes, list[str]] = {}
        for name, value in _split_headers(text):
            name = name.lower()
            if name not in _CONNECTION_HEADERS:
                outgoing += name, value.strip(b" \t")
                if name != b"content-length":
                    continue
            listed = value.decode("latin-1").lower().replace(",", " ").split()
            items.setdefault(name, []).extend(listed)
        #: Each name and then its value, but for those that steer a connection.
        self.outgoing = tuple(outgoing)
        self.hosts = items.get(b"host", [])
        self.upgrades = items.get(b"upgrade", [])
        self.codings = items.get(b"transfer-encoding", [])
        self.lengths = items.get(b"content-length", [])
        self.closes = "close" in items.get(b"connection", ())
        self.expects_continue = "100-continue" in items.get(b"expect", ())


_parse_headers = functools.lru_cache(_KEPT_HEADERS)(Headers)


@dataclass(slots=True)
class Head:
    method: bytes
    target: bytes
    is_http_10: bool
    #: Whether the connection ends with its response.
    is_last: bool
    headers: Headers


class HeadReader:
    def __init__(self) -> None:
        self._seen = b""

    @property
    def has_begun(self) -> bool:
        return bool(self._seen)

    def take(self, data: memoryview) -> tuple[int, Head | None]:
        """Gives the number of bytes taken, and the head once it is whole."""
        offered = data[: MAX_HEAD_BYTES + 1]
        text = (self._seen + offered).lstrip(b"\r\n")
        first, newline, _ = text.partition(b"\n")
        line = (_REQUEST_LINE if newline else _START_OF_REQUEST_LINE).fullmatch(first)
        if line is None:
            raise Unsupported
        end = _END_OF_HEAD.search(text)
        stop, size = end.span() if end else (0, len(text))
        if size > MAX_HEAD_BYTES:
            raise Unsupported(_HEAD_TOO_LARGE)
        self._seen = b"" if end else text
        if end is None:
            return len(offered), None
        method, target, minor_version = line.groups()
        if not target.isascii():
            target = _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], target)
        headers, is_http_10 = _parse_headers(text[len(first) : stop]), minor_version == b"0"
        head = Head(method, target, is_http_10, is_http_10 or headers.closes, headers)
        return len(offered) - len(text) + size, head


def _split_headers(text: bytes) -> list[tuple[bytes, bytes]]:
    """Each line of `text` follows a newline."""
    found = _HEADER.findall(text)
    lines = text.count(b"\n")
    if len(found) < lines and _FOLD.search(text):
        return _split_headers(_FOLD.sub(b" ", text))
    if lines > MAX_HEADERS:
        raise Unsupported(f"a request with more than {MAX_HEADERS} headers")
    if len(found) < lines:
        raise Unsupported("a request header with an illegal character")
    return found


class _Next(Enum):
    SIZE = auto()
    END_OF_CHUNK = auto()
    TRAILER = auto()
    NOTHING = auto()


class BodyReader:
    """Finds a request's content within its framing."""

    @classmethod
    def of(cls, headers: Headers) -> BodyReader | None:
        """None if the request has no body."""
        if not headers.lengths and not headers.codings:
            return None
        body = cls(headers.codings, set(headers.lengths))
        return None if body.is_done else body

    def __init__(self, codings: list[str], lengths: set[str]) -> None:
        if codings not in ([], ["chunked"]):
            raise Unsupported("a Transfer-Encoding other than chunked")
        is_length = all(map(_LENGTH.fullmatch, lengths))
        if len(lengths) + len(codings) > 1 or not is_length:
            raise Unsupported("a request whose headers do not give its body one length")
        self.is_chunked = bool(codings)
        self._left = int(lengths.pop()) if lengths else 0
        self._next = _Next.SIZE if codings else _Next.NOTHING
        self._line = b""

    @property
    def is_done(self) -> bool:
        return not self._left and self._next is _Next.NOTHING

    def take(self, data: memoryview, room: int) -> tuple[int, bytes]:
        """Gives the number of bytes taken, and the content among them, at most `room` bytes."""
        if self._left:
            content = bytes(data[: min(self._left, room)])
            self._left -= len(content)
            return len(content), content
        end = _END_OF_LINE.search(data)
        taken = end.end() if end else len(data)
        if len(self._line) + taken > MAX_HEAD_BYTES:
            raise Unsupported
        self._line += data[:taken]
        if end:
            line, self._line = self._line.rstrip(b"\r\n"), b""
            self._take_line(line)
        return taken, b""

    def _take_line(self, line: bytes) -> None:
        if self._next is _Next.SIZE and (size := _CHUNK_SIZE.fullmatch(line)):
            self._left = int(size[1], 16)
            self._next = _Next.END_OF_CHUNK if self._left else _Next.TRAILER
        elif self._next is _Next.END_OF_CHUNK and not line:
            self._next = _Next.SIZE
        elif self._next is _Next.TRAILER:
            if line:
                raise Unsupported("a request with trailers")
            self._next = _Next.NOTHING
        else:
            raise Unsupported


class ResponseWriter:
    """Frames one response. The host passes on neither its framing nor its reason phrase."""

    def __init__(self, request: Head, status: int, lines: bytes) -> None:
        # `dict(response.headers)` is read with the usual spelling.
        lines = lines.replace(b"\nEtag:", b"\nETag:")
        lines = lines.replace(b"\nWww-Authenticate:", b"\nWWW-Authenticate:")
        #: None if the length is unknown.
        self.left: int | None = 0
        if request.method != b"HEAD" and status >= 200 and status not in (204, 304):
            lengths = _CONTENT_LENGTH.findall(lines)
            self.left = int(lengths[-1]) if lengths and lengths[-1].isdigit() else None
        self._is_chunked = self.left is None and not request.is_http_10
        if self._is_chunked:
            lines = _CONTENT_LENGTH.sub(b"", lines) + b"\r\nTransfer-Encoding: chunked"
        if request.is_last:
            lines += b"\r\nConnection: close"
        self.head = (_STATUS_LINES.get(status) or b"HTTP/1.1 %d " % status) + lines + b"\r\n\r\n"
        self.tail = LAST_CHUNK if self._is_chunked else b""

    @property
    def shows_truncation(self) -> bool:
        """Whether a reader can tell an early end from the true one."""
        return self._is_chunked or self.left is not None

    def frame(self, content: bytes) -> bytes:
        if self.left is not None:
            self.left -= len(content)
        return b"%x\r\n%s\r\n" % (len(content), content) if self._is_chunked else content
