"""The conversation with Anna: one JSON-RPC frame to a line, one invoke at a time."""

import itertools
import json
import math
import traceback
from collections import deque
from collections.abc import Mapping
from typing import Any, BinaryIO

from . import _errors
from ._context import Context, running
from ._errors import AnnaError, ArgumentError, ToolError
from ._tool import Tool
from ._wire import Json, as_object, encode, present

#: The key of the `initialize` result for each capability whose key takes no options.
_HANDSHAKE_KEYS = {
    "llm.sample": "sampling",
    "llm.embed": "embeddings",
    "llm.image": "image",
    "llm.image.edit": "image.edit",
    "llm.video": "video",
    "llm.music": "music",
    "llm.audio.speak": "audio.speak",
    "llm.audio.transcribe": "audio.transcribe",
    "web.search": "web",
    "web.fetch": "web",
    "web.image_search": "web",
    "web.image_fetch": "web",
    "host.upload": "upload",
}


class Server:
    def __init__(
        self, manifest: Json, tools: Mapping[str, Tool], source: BinaryIO, sink: BinaryIO
    ) -> None:
        self._manifest = manifest
        self._tools = tools
        self._source = source
        self._sink = sink
        self._invokes: deque[Json] = deque()
        self._call_numbers = itertools.count(1)

    def serve(self) -> None:
        while self._invokes or self._receive() is not None:
            if self._invokes:
                self._invoke(self._invokes.popleft())

    def _receive(self) -> Json | None:
        """Reads one line: `None` at the end, a response, or `{}` for what was dealt with here."""
        line = self._source.readline()
        if not line.strip():
            return {} if line else None
        try:
            frame = json.loads(line)
        except (ValueError, RecursionError) as error:
            self._refuse(None, _errors.PARSE_ERROR, f"not JSON: {error}")
            return {}
        if not isinstance(frame, dict):
            self._refuse(None, _errors.INVALID_REQUEST, "a frame must be an object")
        elif "method" not in frame:
            return frame
        elif isinstance(frame.get("id"), float) and not math.isfinite(frame["id"]):
            self._refuse(None, _errors.INVALID_REQUEST, "an id must be a finite number or a string")
        elif "id" in frame:
            self._accept(frame)
        return {}

    def _accept(self, request: Json) -> None:
        match request["method"]:
            case "invoke":
                self._invokes.append(request)
            case "initialize":
                self._send(id=request["id"], result=self._handshake(_object(request, "params")))
            case "describe":
                self._send(id=request["id"], result=self._manifest)
            case "health":
                self._send(id=request["id"], result={"status": "ready"})
            case "shutdown":
                self._send(id=request["id"], result={"ok": True})
            case method:
                self._refuse(request["id"], _errors.METHOD_NOT_FOUND, f"unknown method `{method}`")

    def _handshake(self, params: Json) -> Json:
        declared = self._manifest["host_capabilities"]
        keys: Json = {key: {} for name, key in _HANDSHAKE_KEYS.items() if name in declared}
        if "embeddings" in keys:
            # Anna's examples have the one key, and its pages the other.
            keys["embed"] = {}
        if storage := {kind: True for kind in ("kv", "files") if f"aps.{kind}" in declared}:
            keys["storage"] = storage
        if modes := [mode for mode in ("auto", "fixed") if f"llm.agent.{mode}" in declared]:
            keys["agent"] = {"submodes": modes}
        identity = {"name": self._manifest["name"], "version": self._manifest["version"]}
        # Anna's hosts differ in which of each pair they read.
        return {
            "protocolVersion": "1.1" if params.get("protocolVersion") == "1.1" else "2.0",
            "serverInfo": identity,
            "server_info": identity,
            "capabilities": keys,
            "client_capabilities": keys,
        }

    def _invoke(self, request: Json) -> None:
        params = _object(request, "params")
        tool = self._tools.get(str(params.get("tool")))
        if tool is None:
            message = f"unknown tool `{params.get('tool')}`; there are {', '.join(self._tools)}"
            self._refuse(request["id"], _errors.METHOD_NOT_FOUND, message)
            return
        try:
            self._send(id=request["id"], result=self._run(tool, params))
        except ArgumentError as error:
            self._refuse(request["id"], _errors.INVALID_PARAMS, str(error))
        except (Exception, SystemExit) as error:  # argparse and its like exit on bad input.
            traceback.print_exc()
            self._refuse(request["id"], _errors.INTERNAL_ERROR, f"{type(error).__name__}: {error}")

    def _run(self, tool: Tool, params: Json) -> Json:
        given = params | present(**_object(params, "context"))
        deadline_ms = given.get("deadline_ms")
        context = Context(
            self._call,
            notify=lambda method, params: self._send(method=method, params=params),
            invoke_id=given.get("invoke_id"),
            credentials=_object(given, "credentials"),
            deadline=deadline_ms / 1000 if deadline_ms else None,
        )
        token = running.set(context)
        try:
            data = as_object(tool.call(params.get("arguments"), context))
        except (ToolError, OSError) as error:
            # urllib wraps the host's refusal in a URLError.
            cause = getattr(error, "reason", None) if isinstance(error, OSError) else error
            if not isinstance(cause, ToolError):
                raise
            return present(success=False, error=str(cause), details=cause.details)
        finally:
            running.reset(token)
        if context.displayed:
            blocks = [{"type": "markdown", "text": text} for text in context.displayed]
            data["_display"] = {"blocks": blocks}
        return {"success": True, "data": data}

    def _call(self, method: str, params: Json) -> Any:
        # A string, because some hosts take any frame with one of their own ids for a response.
        call_id = f"call-{next(self._call_numbers)}"
        self._send(id=call_id, method=method, params=params)
        while (frame := self._receive()) is not None:
            if frame.get("id") != call_id:
                continue
            if error := _object(frame, "error"):
                code = error.get("code", _errors.INTERNAL_ERROR)
                raise AnnaError(code, error.get("message", ""), error.get("data"))
            return frame.get("result")
        raise AnnaError(_errors.INTERNAL_ERROR, f"stdin closed before `{method}` was answered")

    def _refuse(self, request_id: Any, code: int, message: str) -> None:
        self._send(id=request_id, error={"code": code, "message": message})

    def _send(self, **frame: Any) -> None:
        self._sink.write(encode({"jsonrpc": "2.0", **frame}) + b"\n")
        self._sink.flush()


def _object(parent: Json, key: str) -> Json:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}
