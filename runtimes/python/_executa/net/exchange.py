"""One request and its response, through `wasi:http`. The only holder of the host's handles."""

import _executa_native as native

from .. import waiting
from . import failures
from .http_wire import Head
from .origins import Origin

#: The most that comes from the host in one call.
PIECE_BYTES = 256 << 10
#: A write's timeout runs until the host has sent a whole piece, which on a slow line takes a while.
UPLOAD_PIECE_BYTES = 64 << 10
#: A body, its stream and the stream's pollable.
HANDLES_OF_A_BODY = 3
#: Positions in `native.Handles`.
POLLABLE, STREAM, FUTURE = range(3)


class Exchange:
    """Its methods raise `Failure`, after which only `close` may be called."""

    def __init__(
        self, origin: Origin, head: Head, headers: tuple[bytes, ...], has_body: bool
    ) -> None:
        self._origin = origin
        #: Whether `room` last found none.
        self._was_full = False
        #: What is left of a body that was given whole.
        self._unsent: bytearray | None = None
        authority = origin.authority.encode()
        request = native.new_request(head.method, origin.is_tls, authority, head.target, *headers)
        if request is None:
            raise failures.aborted("the request's URL or one of its headers is not valid", origin)
        #: If the host stops taking the body, the response or its failure says why.
        self._upload = native.open_upload(request) if has_body else None
        if has_body and not self._upload:
            raise failures.aborted("the Content-Length is not valid", origin)
        try:
            self._response = native.send_request(request)
        except ValueError as error:
            self.end_upload(is_whole=False)
            raise failures.of_code(error.args[0], error.args[1], origin) from None
        if not has_body:
            # As natively, the server is then at work while the client gets ready to read.
            native.flush()

    @property
    def handles(self) -> int:
        """The most that it may hold from now on."""
        return HANDLES_OF_A_BODY * (2 if self._upload else 1)

    def pollables(self, *, reading: bool) -> list[int]:
        found = [self._response[POLLABLE]] if reading else []
        # The upload's is ready whenever there is room, and would end every wait at once.
        return [*found, self._upload[POLLABLE]] if self._was_full and self._upload else found

    def room(self) -> int:
        """How much `write` takes now. What the host no longer wants is thrown away."""
        room = native.check_write(self._upload[STREAM]) if self._upload else None
        if room is None:
            self.end_upload(is_whole=False)
        if self._was_full and room != 0:
            waiting.notify()
        self._was_full = room == 0
        return PIECE_BYTES if room is None else min(room, UPLOAD_PIECE_BYTES)

    def write(self, content: bytes) -> None:
        if self._upload:
            native.write_stream(self._upload[STREAM], content)

    def write_whole(self, content: bytearray) -> None:
        """Takes `content` over, and sends it as there is room."""
        self._unsent = content
        self._send_unsent(content)

    def resume_upload(self) -> None:
        if self._unsent is not None:
            self._send_unsent(self._unsent)
        elif self._was_full:
            self.room()

    def _send_unsent(self, unsent: bytearray) -> None:
        while unsent and (room := self.room()):
            self.write(bytes(unsent[:room]))
            del unsent[:room]
        if not unsent:
            self._unsent = None
            self.end_upload(is_whole=True)

    def end_upload(self, *, is_whole: bool) -> None:
        if upload := self._upload:
            self._upload = None
            waiting.notify()
            native.close_upload(*upload, is_whole)
            if is_whole:
                native.flush()

    def response(self) -> tuple[int, bytes] | None:
        """The status and headers, once, when they have come."""
        awaited = self._response
        if not native.is_ready(awaited[POLLABLE]):
            return None
        try:
            status, headers, self._response = native.take_response(awaited[FUTURE])
        except ValueError as error:
            raise failures.of_code(error.args[0], error.args[1], self._origin) from None
        waiting.notify()
        native.close_response(*awaited)
        return status, headers

    def read(self) -> bytes | None:
        """The content that has come, which may be none. None at its end."""
        try:
            return native.read_stream(self._response[STREAM], PIECE_BYTES)
        except ValueError as error:
            raise failures.of_stream(error.args[1], self._origin) from None

    def close(self) -> None:
        """To be called once."""
        waiting.notify()
        native.close_response(*self._response)
        if self._upload:
            self.end_upload(is_whole=False)
