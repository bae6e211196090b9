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
_PHRASES = {status.value: status.phrase.encode() for status in HTTPStatus}
_SPELLINGS = {"etag": "ETag", "www-authenticate": "WWW-Authenticate"}

type Headers = list[tuple[str, bytes]]


class Unsupported(Exception):
    """Bytes that cannot become a request. The text says what they were."""

    def __init__(self, what: str = "sending bytes that are not HTTP/1.1 on a socket") -> None:
        super().__init__(what)


@dataclass
class Head:
    method: str
    target: str
    is_http_10: bool
    #: With names in lower case.
    headers: Headers

    def __post_init__(self) -> None:
        # Most headers that are asked for are absent.
        self.names = dict(self.headers).keys()
        self.is_last = self.is_http_10 or "close" in self.values("connection")

    def values(self, name: str) -> list[str]:
        """The items of a header that is a list, in lower case."""
        if name not in self.names:
            return []
        joined = b",".join([value for key, value in self.headers if key == name])
        return joined.decode("latin-1").lower().replace(",", " ").split()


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
        if (end.end() if end else len(text)) > MAX_HEAD_BYTES:
            raise Unsupported(_HEAD_TOO_LARGE)
        self._seen = b"" if end else text
        if end is None:
            return len(offered), None
        method, target, minor_version = line.groups()
        if not target.isascii():
            target = _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], target)
        headers = _parse_headers(text[len(first) : end.start()])
        head = Head(method.decode(), target.decode(), minor_version == b"0", headers)
        return len(offered) - (len(text) - end.end()), head


def _parse_headers(text: bytes) -> Headers:
    """Each line of `text` follows a newline."""
    found = _HEADER.findall(text)
    lines = text.count(b"\n")
    if len(found) < lines and _FOLD.search(text):
        return _parse_headers(_FOLD.sub(b" ", text))
    if lines > MAX_HEADERS:
        raise Unsupported(f"a request with more than {MAX_HEADERS} headers")
    if len(found) < lines:
        raise Unsupported("a request header with an illegal character")
    return [(name.decode().lower(), value.strip(b" \t")) for name, value in found]


class _Next(Enum):
    SIZE = auto()
    END_OF_CHUNK = auto()
    TRAILER = auto()
    NOTHING = auto()


class BodyReader:
    """Finds a request's content within its framing."""

    @classmethod
    def of(cls, head: Head) -> BodyReader | None:
        """None if the request has no body."""
        if "content-length" not in head.names and "transfer-encoding" not in head.names:
            return None
        body = cls(head)
        return None if body.is_done else body

    def __init__(self, head: Head) -> None:
        codings, lengths = head.values("transfer-encoding"), set(head.values("content-length"))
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


@functools.lru_cache
def _start_of_line(name: str) -> bytes:
    """Names come in lower case, but `dict(response.headers)` is read with the usual spelling."""
    return f"\r\n{_SPELLINGS.get(name) or name.title()}: ".encode()


class ResponseWriter:
    """Frames one response. The host passes on neither its framing nor its reason phrase."""

    def __init__(self, request: Head, status: int, headers: Headers) -> None:
        length = dict(headers).get("content-length", b"")
        is_empty = request.method == "HEAD" or status in (204, 304) or status < 200
        self._left = 0 if is_empty else int(length) if length.isdigit() else None
        self._is_chunked = self._left is None and not request.is_http_10
        if self._is_chunked:
            headers = [header for header in headers if header[0] != "content-length"]
            headers.append(("transfer-encoding", b"chunked"))
        if request.is_last:
            headers = [*headers, ("connection", b"close")]
        lines = b"".join([_start_of_line(name) + value for name, value in headers])
        self.head = b"HTTP/1.1 %d %s%s\r\n\r\n" % (status, _PHRASES.get(status, b""), lines)
        self.tail = LAST_CHUNK if self._is_chunked else b""

    @property
    def is_done(self) -> bool:
        return self._left == 0

    @property
    def shows_truncation(self) -> bool:
        """Whether a reader can tell an early end from the true one."""
        return self._is_chunked or self._left is not None

    def frame(self, content: bytes) -> bytes:
        if self._left is not None:
            self._left -= len(content)
        return b"%x\r\n%s\r\n" % (len(content), content) if self._is_chunked else content
