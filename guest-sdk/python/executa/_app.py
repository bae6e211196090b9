"""An Executa: its identity and its tools."""

import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeVar, get_args, overload

from ._server import Server
from ._tool import Tool
from ._wire import Json, present

Function = TypeVar("Function", bound=Callable[..., Any])

Capability = Literal[
    "aps.kv", "aps.files", "aps.scope.admin",
    "aps.scope.app.read", "aps.scope.app.write",
    "aps.scope.tool.read", "aps.scope.tool.write",
    "aps.scope.user.read", "aps.scope.user.write",
    "llm.sample", "llm.complete", "llm.embed", "llm.agent.auto", "llm.agent.fixed",
    "llm.image", "llm.image.edit", "llm.video", "llm.music",
    "llm.audio.speak", "llm.audio.transcribe",
    "web.search", "web.fetch", "web.image_search", "web.image_fetch",
    "host.upload",
]  # fmt: skip


@dataclass(frozen=True)
class Credential:
    """A secret or setting that the user gives Anna, and a call finds in `Context.credentials`."""

    name: str
    description: str | None = None
    display_name: str | None = None
    required: bool = True
    sensitive: bool = True
    default: str | None = None


class Executa:
    """A set of tools. Add them with `@app.tool`, then call `app.run()`.

    `capabilities` names the services of Anna's that the tools use. `extra` holds further
    fields of the manifest, such as `author` or `license`.
    """

    def __init__(
        self,
        name: str,
        *,
        version: str,
        description: str,
        display_name: str | None = None,
        capabilities: Sequence[Capability] = (),
        credentials: Sequence[Credential] = (),
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        known = get_args(Capability)
        for capability in capabilities:
            if capability not in known:
                raise ValueError(
                    f"Anna has no capability {capability!r}; it has {', '.join(known)}"
                )
        self._tools: dict[str, Tool] = {}
        self._identity = present(
            name=name,
            display_name=display_name or name,
            version=version,
            description=description,
            host_capabilities=list(capabilities),
            credentials=[present(**asdict(credential)) for credential in credentials],
        )
        # Newer Agents read this instead of the capability.
        if "aps.scope.user.write" in capabilities:
            self._identity["storage"] = {"scopes": {"user": "rw"}}
        self._identity = dict(extra or {}) | self._identity

    @overload
    def tool(self, function: Function, /) -> Function: ...

    @overload
    def tool(
        self, /, *, name: str | None = None, timeout: int | None = None
    ) -> Callable[[Function], Function]: ...

    def tool(
        self,
        function: Function | None = None,
        /,
        *,
        name: str | None = None,
        timeout: int | None = None,
    ) -> Function | Callable[[Function], Function]:
        """Offers a `def` or an `async def` as a tool, described by its type hints and docstring.

        A parameter of type `Context` gets the call's context. `timeout` is in seconds.
        The function is returned as it is, so tests can call it.
        """

        def add(function: Function) -> Function:
            tool = Tool(function, name or function.__name__, timeout)
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise ValueError(f"there are two tools named `{tool.name}`")
            return function

        return add if function is None else add(function)

    def manifest(self) -> Json:
        """The answer to `describe`."""
        return {**self._identity, "tools": [tool.describe() for tool in self._tools.values()]}

    def run(self) -> None:
        """Serves on stdin and stdout until stdin closes. Meanwhile `print` writes to stderr."""
        if sys.platform == "wasi":
            from . import _urllib

            _urllib.install()
        with (
            open(sys.stdout.fileno(), "wb", closefd=False) as output,
            contextlib.redirect_stdout(sys.stderr),
        ):
            Server(self.manifest(), self._tools, sys.stdin.buffer, output).serve()
