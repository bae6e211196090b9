"""One request and its response, through `wasi:http`. The only holder of the host's handles."""

from contextlib import AbstractContextManager, ExitStack

from componentize_py_types import Err
from wit_world.imports import outgoing_handler, streams
from wit_world.imports import types as wasi
from wit_world.imports.poll import Pollable

import _executa_native

from .. import waiting
from . import failures
from .http_wire import Head, Headers
from .origins import Origin

#: The most that comes from the host in one call.
PIECE_BYTES = 256 << 10
#: A write's timeout runs until the host has sent a whole piece, which on a slow line takes a while.
UPLOAD_PIECE_BYTES = 64 << 10
#: A body, its stream and the stream's pollable.
HANDLES_OF_A_BODY = 3


class Upload:
    """A request's body. If the host stops taking it, the response or its failure says why."""

    def __init__(self, body: wasi.OutgoingBody) -> None:
        self._body = body
        self._stream = body.write()
        self.pollable = self._stream.subscribe()

    def room(self) -> int | None:
        """None once the host wants no more."""
        try:
            return min(self._stream.check_write(), UPLOAD_PIECE_BYTES)
        except Err as error:
            _describe(error.value)
            return None

    def write(self, content: bytes) -> None:
        _executa_native.write_stream(_handle(self._stream), content)

    def end(self, *, is_whole: bool) -> None:
        _drop(self.pollable, self._stream)
        if not is_whole:
            _drop(self._body)
            return
        try:  # noqa: SIM105
            wasi.OutgoingBody.finish(self._body, None)
        except Err:
            pass


class Exchange:
    """Its methods raise `Failure`, after which only `close` may be called."""

    def __init__(self, origin: Origin, head: Head, *, has_body: bool) -> None:
        self._origin = origin
        self._upload: Upload | None = None
        self._stream: streams.InputStream | None = None
        self._held = ExitStack()
        #: Whether `room` last found none.
        self._was_full = False
        #: What is left of a body that was given whole.
        self._unsent: bytearray | None = None
        request = _request(origin, head)
        try:
            self._upload = Upload(request.body()) if has_body else None
        except Err:
            _drop(request)
            raise failures.aborted("the Content-Length is not valid", origin) from None
        try:
            self._future = self._held.enter_context(outgoing_handler.handle(request, None))
        except Err as error:
            self.close()
            raise failures.of_code(error.value, origin) from None
        self._pollable = self._held.enter_context(self._future.subscribe())

    @property
    def handles(self) -> int:
        """The most that it may hold from now on."""
        return HANDLES_OF_A_BODY * (2 if self._upload else 1)

    def pollables(self, *, reading: bool) -> list[Pollable]:
        found = [self._pollable] if reading else []
        # The upload's is ready whenever there is room, and would end every wait at once.
        return [*found, self._upload.pollable] if self._was_full and self._upload else found

    def room(self) -> int:
        """How much `write` takes now. What the host no longer wants is thrown away."""
        room = self._upload.room() if self._upload else None
        if room is None:
            self.end_upload(is_whole=False)
        if self._was_full and room != 0:
            waiting.notify()
        self._was_full = room == 0
        return PIECE_BYTES if room is None else room

    def write(self, content: bytes) -> None:
        if self._upload:
            self._upload.write(content)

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
            upload.end(is_whole=is_whole)

    def response(self) -> tuple[int, Headers] | None:
        """The status and headers, once, when they have come."""
        outcome = self._future.get() if self._pollable.ready() else None
        if outcome is None:
            return None
        assert not isinstance(outcome, Err), "the response is taken only once"
        if isinstance(outcome.value, Err):
            raise failures.of_code(outcome.value.value, self._origin)
        waiting.notify()
        self._held.close()
        with outcome.value.value as response:
            with response.headers() as fields:
                head = response.status(), fields.entries()
            body = self._held.enter_context(response.consume())
        self._stream = self._held.enter_context(body.stream())
        self._pollable = self._held.enter_context(self._stream.subscribe())
        return head

    def read(self) -> bytes | None:
        """The content that has come, which may be none. None at its end."""
        assert self._stream, "the response has come"
        try:
            return self._stream.read(PIECE_BYTES)
        except Err as error:
            description = _describe(error.value)
        if description is not None:
            raise failures.of_stream(description, self._origin)
        return None

    def close(self) -> None:
        waiting.notify()
        self._held.close()
        self.end_upload(is_whole=False)


def _request(origin: Origin, head: Head) -> wasi.OutgoingRequest:
    fields = wasi.Fields.from_list([])
    for name, value in head.headers:
        if not _executa_native.append_field(_handle(fields), name.encode(), value):
            _drop(fields)
            raise failures.aborted(f"the header {name} is not valid", origin)
    request = wasi.OutgoingRequest(fields)
    try:
        request.set_method(wasi.Method_Other(head.method))
        request.set_scheme(wasi.Scheme_Https() if origin.is_tls else wasi.Scheme_Http())
        request.set_authority(origin.authority)
        request.set_path_with_query(head.target)
    except Err:
        _drop(request)
        raise failures.aborted("the request's URL is not valid", origin) from None
    return request


def _describe(error: streams.StreamError) -> str | None:
    """None for a stream's ordinary end. Releases the handle that any other error is."""
    if isinstance(error, streams.StreamError_Closed):
        return None
    with error.value as cause:
        return cause.to_debug_string()


def _handle(resource: object) -> int:
    """The generated classes have this at run time, and do not declare it."""
    return int(vars(resource)["handle"])


def _drop(*resources: AbstractContextManager[object]) -> None:
    waiting.notify()
    for resource in resources:
        resource.__exit__(None, None, None)
