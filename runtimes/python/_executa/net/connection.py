"""What a TCP socket talks to: a stand-in for the server, which passes requests to the host."""

import errno
import time
from dataclasses import dataclass, replace

from .. import waiting
from ..refusals import refuse
from . import origins
from .descriptors import Endpoint, error, take
from .exchange import PIECE_BYTES, Exchange
from .failures import Failure, aborted
from .http_wire import CONTINUE, BodyReader, Head, HeadReader, ResponseWriter, Unsupported
from .origins import Origin
from .slots import slots

#: A response is read this far ahead of the program.
READ_AHEAD_BYTES = 256 << 10
#: All of a TLS handshake, where `ssl` has only a byte stream. The server's name and a newline
#: follow the first. Neither leaves the guest: they make this connection's requests `https`.
TLS_HELLO, TLS_WELCOME = b"\x16executa-tls ", b"\x16executa-tls\n"
ONLY_HTTP = "sockets carry only HTTP/1.1 requests, to the origins under `http` in the config"


@dataclass(slots=True)
class Call:
    """A request whose response is not yet all in the buffer."""

    origin: Origin
    head: Head
    outgoing: tuple[bytes, ...]
    has_body: bool
    #: The host sends the body of a GET or HEAD only with its length, so a chunked one waits here.
    gathered: bytearray | None = None
    #: None while it waits for a slot.
    exchange: Exchange | None = None
    response: ResponseWriter | None = None
    is_awaited: bool = False
    is_unbounded: bool = False


class Connection(Endpoint):
    def __init__(self) -> None:
        super().__init__()
        self.origin: Origin | None = None
        self.stalled_since: float | None = None
        self._heads = HeadReader()
        #: The body that the program is writing. It may outlast its call.
        self._body: BodyReader | None = None
        self._call: Call | None = None
        self._unread = bytearray()
        self._failure: Failure | None = None
        self._has_served = False
        #: No request follows the current one.
        self._is_ending = False
        self._is_closed = False

    def start_tls(self, server_name: str | None) -> None:
        if self.origin is None:
            raise error(errno.ENOTCONN)
        if self._has_served or self._heads.has_begun or self.origin.is_tls:
            raise refuse("starting TLS on a connection that is in use", remedy=ONLY_HTTP)
        origin = self.origin.named(server_name or "")
        if server_name and not origin.has_host(server_name):
            what = "a TLS server name that differs from the address connected to"
            raise refuse(what, remedy="connect to the server by its name")
        self.origin = replace(origin, is_tls=True)

    # The program's side.

    def can_read(self) -> bool:
        if self._call:
            self._call.is_awaited = True
            return bool(self._unread) or self._is_closed
        return bool(self._unread) or self._is_ending or self.origin is None

    def before_blocking_read(self) -> None:
        if self._call or self._body or self.can_read():
            return
        # A server may close an idle connection, but it never speaks first.
        self._is_ending = True
        if self._heads.has_begun or not self._has_served:
            self._refuse("reading from a socket before sending it an HTTP request")

    def read(self, size: int, *, peek: bool = False) -> bytes:
        if self.origin is None:
            raise error(errno.ENOTCONN)
        if self._failure and not self._unread:
            raise self._failure.error()
        if self.stalled_since:
            self.stalled_since = None
            waiting.notify()
        return take(self._unread, size, peek=peek)

    def can_write(self) -> bool:
        if self._call is None or self._is_closed:
            return True
        if self._call.gathered is not None:
            return self._body is not None
        exchange = self._call.exchange
        return exchange is not None and self._body is not None and exchange.room() > 0

    def write(self, data: memoryview) -> int:
        if self._failure:
            raise self._failure.error()
        if self.origin is None or self._is_closed or (self._is_ending and not self._body):
            raise error(errno.EPIPE)
        try:
            taken = self._take(data, self.origin)
            while taken < len(data) and not self._failure and self.can_write():
                with data[taken:] as rest:
                    taken += self._take(rest, self.origin)
            return taken
        except Unsupported as what:
            failure = self._refuse(str(what))
        raise failure.error()

    def shutdown(self, *, reading: bool, writing: bool) -> None:
        if self.origin is None:
            raise error(errno.ENOTCONN)
        if reading or self._body:
            self.close()
        self._is_ending = True
        waiting.notify()

    def close(self) -> None:
        self._is_closed = self._is_ending = True
        # This may be a finalizer, run while `drive` uses the handles.
        if not slots.is_driven:
            self.release_if_closed()
        waiting.notify()

    def _take(self, data: memoryview, origin: Origin) -> int:
        if self._body:
            return self._take_body(data, self._body)
        if data[: len(TLS_HELLO)] == TLS_HELLO and (end := bytes(data[:512]).find(b"\n")) > 0:
            self.start_tls(str(data[len(TLS_HELLO) : end], "ascii"))
            self._deliver(TLS_WELCOME)
            return end + 1
        taken, head = self._heads.take(data)
        if head:
            body, origin = BodyReader.of(head.headers), origins.of_request(head, origin)
            self._call = Call(origin, head, head.headers.outgoing, body is not None)
            self._body = body
            self._has_served = True
            if body and head.headers.expects_continue:
                self._deliver(CONTINUE)
            if body and body.is_chunked and head.method in (b"GET", b"HEAD"):
                self._call.gathered = bytearray()
            else:
                slots.enter(self)
            waiting.notify()
        return taken

    def _take_body(self, data: memoryview, body: BodyReader) -> int:
        if self._call and self._call.gathered is not None:
            return self._gather(data, body, self._call, self._call.gathered)
        # With no exchange the server has answered already, and the rest is thrown away.
        exchange = self._call.exchange if self._call else None
        taken, content = body.take(data, exchange.room() if exchange else PIECE_BYTES)
        if exchange and content:
            exchange.write(content)
        if body.is_done:
            self._body = None
            if exchange:
                exchange.end_upload(is_whole=True)
        return taken

    def _gather(self, data: memoryview, body: BodyReader, call: Call, gathered: bytearray) -> int:
        taken, content = body.take(data, PIECE_BYTES)
        gathered += content
        if body.is_done:
            self._body = None
            call.outgoing += b"content-length", b"%d" % len(gathered)
            slots.enter(self)
            waiting.notify()
        return taken

    def _refuse(self, what: str) -> Failure:
        refusal = refuse(what, remedy=ONLY_HTTP)
        failure = Failure(type(refusal), errno.ENOTSUP, refusal.strerror or what, True)
        self._fail(failure)
        return failure

    # The host's side.

    @property
    def handles(self) -> int:
        return self._call.exchange.handles if self._call and self._call.exchange else 0

    def begin(self) -> None:
        if self._is_closed:
            self.release_if_closed()
        if call := self._call:
            try:
                call.exchange = Exchange(call.origin, call.head, call.outgoing, call.has_body)
                if call.gathered is not None:
                    call.exchange.write_whole(call.gathered)
            except Failure as failure:
                self._fail(failure)

    def pollables(self) -> list[int]:
        call = self._call
        if call is None or call.exchange is None:
            return []
        return call.exchange.pollables(reading=self._wants_more(call))

    def advance(self) -> None:
        if self._is_closed:
            self.release_if_closed()
        call = self._call
        if call is None or call.exchange is None:
            return
        try:
            if call.has_body:
                call.exchange.resume_upload()
            self._receive(call, call.exchange)
        except Failure as failure:
            if failure.is_hang_up and (call.response is None or call.response.shows_truncation):
                # The library then sees what it would natively: an end that came too early.
                self._is_ending = True
                self._body = None
                self._end_call()
            else:
                self._fail(failure)
        except MemoryError:
            # Content has been lost, so what follows must not be read as if it were whole.
            self._unread.clear()
            self._fail(aborted("the response did not fit in the module's `memory`", call.origin))

    def buffer_everything(self) -> None:
        if self._call:
            self._call.is_unbounded = True
            self.stalled_since = None

    def release_if_closed(self) -> None:
        call = self._call
        # A whole request whose response nobody ever wanted still has to reach the server.
        if self._is_closed and call and (call.is_awaited or call.response or self._body):
            self._end_call()

    def _wants_more(self, call: Call) -> bool:
        return len(self._unread) < READ_AHEAD_BYTES or call.is_unbounded or not call.response

    def _receive(self, call: Call, exchange: Exchange) -> None:
        if call.response is None:
            if (head := exchange.response()) is None:
                return
            call.response = ResponseWriter(call.head, *head)
            self._deliver(call.response.head)
        while call.response.left != 0 and not self._is_closed:
            if not self._wants_more(call):
                self.stalled_since = self.stalled_since or time.monotonic()
                return
            content = exchange.read()
            if content is None:
                self._deliver(call.response.tail)
                # Without a tail, only the connection's end can mark the body's.
                self._is_ending |= not call.response.tail
                break
            if not content:
                return
            self._deliver(call.response.frame(content))
        self._is_ending |= call.head.is_last
        self._end_call()

    def _deliver(self, data: bytes) -> None:
        self._unread += data
        waiting.notify()

    def _fail(self, failure: Failure) -> None:
        # A copy, since the traceback of one that was raised would keep the socket alive.
        self._failure = replace(failure)
        self._is_ending = True
        self._end_call()

    def _end_call(self) -> None:
        call, self._call = self._call, None
        self.stalled_since = None
        slots.leave(self)
        if call and call.exchange:
            call.exchange.close()
        waiting.notify()
