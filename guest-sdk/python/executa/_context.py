"""What one call knows, and what it can ask of Anna."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from . import _sampling
from ._errors import ToolError
from ._sampling import Completion, Prompt, SamplingOptions
from ._wire import Call, Json, present

# A tool imports only the clients that it uses.
if TYPE_CHECKING:
    from ._agent import Agent
    from ._files import Files, Purpose, Upload
    from ._images import Images
    from ._storage import Storage
    from ._transfer import Content
    from ._web import Web

#: The call that is being served, for `urllib`, which cannot be handed one.
running: ContextVar[Context] = ContextVar("running")


class Context:
    """One call's credentials, deadline and clients.

    A unit test makes its own, from a function that plays Anna:
    `Context(lambda method, params: {...})`.
    """

    def __init__(
        self,
        anna: Call,
        *,
        notify: Callable[[str, Json], None] = lambda _method, _params: None,
        invoke_id: str | None = None,
        credentials: Mapping[str, str] | None = None,
        deadline: float | None = None,
    ) -> None:
        self._anna = anna
        self._notify = notify
        self.invoke_id = invoke_id
        #: The declared credentials that the user has set, by name.
        self.credentials = credentials or {}
        #: When Anna stops waiting, on the scale of `time.time()`, if it said so.
        self.deadline = deadline
        #: What was passed to `display` so far.
        self.displayed: list[str] = []

    @cached_property
    def storage(self) -> Storage:
        from ._storage import Storage

        return Storage(self.call)

    @cached_property
    def files(self) -> Files:
        from ._files import Files

        return Files(self.call)

    @cached_property
    def images(self) -> Images:
        from ._images import Images

        return Images(self.call)

    @cached_property
    def web(self) -> Web:
        from ._web import Web

        return Web(self.call)

    @cached_property
    def agent(self) -> Agent:
        from ._agent import Agent

        return Agent(self.call)

    @property
    def seconds_left(self) -> float | None:
        """The time until the deadline, if there is one."""
        return None if self.deadline is None else max(0.0, self.deadline - time.time())

    def call(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        """Makes any reverse call and returns its result, or raises `AnnaError`."""
        return self._anna(method, self._stamp(params or {}))

    def progress(self, **data: Any) -> None:
        """Reports on a long job, as in `progress(step=2, total=5)`."""
        self._notify("executa/progress", self._stamp({"type": "progress", "data": data}))

    def display(self, markdown: str) -> None:
        """Adds a block that the chat shows word for word.

        Anna shows none unless there are at most 8, of 4,000 characters each and 16,000 in all.
        """
        self.displayed.append(markdown)

    def sample(self, prompt: Prompt, **options: Unpack[SamplingOptions]) -> Completion:
        """Asks the user's model. Needs `llm.sample`."""
        params = _sampling.params(prompt, options)
        return _sampling.completion(self.call("sampling/createMessage", params))

    def sample_json(
        self, prompt: Prompt, schema: Mapping[str, Any], **options: Unpack[SamplingOptions]
    ) -> Any:
        """Asks for a value that fits a JSON Schema, and parses it. Needs `llm.sample`."""
        params = _sampling.params(prompt, options)
        params["responseFormat"] = {
            "type": "json_schema",
            "json_schema": {"name": "result", "strict": True, "schema": schema},
        }
        reply = _sampling.completion(self.call("sampling/createMessage", params))
        try:
            return json.loads(reply.text)
        except ValueError as error:
            raise ToolError(f"the model's answer is not JSON: {error}") from error

    def embed(self, texts: Sequence[str], *, model: str | None = None) -> list[list[float]]:
        """One vector for each text, in order. Needs `llm.embed`."""
        inputs = [texts] if isinstance(texts, str) else list(texts)
        rows = self.call("embeddings/create", present(input=inputs, model=model))["data"]
        return [row["embedding"] for row in sorted(rows, key=lambda row: row.get("index", 0))]

    def upload(
        self,
        filename: str,
        content: Content,
        mime_type: str,
        *,
        purpose: Purpose = "user_artifact",
        size: int | None = None,
    ) -> Upload:
        """Hands the user up to 20 MiB, as a link that lasts about 30 minutes. Needs `host.upload`.

        `content` and `size` are as for `files.write`.
        """
        from ._files import upload

        return upload(self.call, filename, content, mime_type, purpose, size)

    def _stamp(self, params: Mapping[str, Any]) -> Json:
        if self.invoke_id is None:
            return dict(params)
        return {**params, "context": {**(params.get("context") or {}), "invoke_id": self.invoke_id}}
