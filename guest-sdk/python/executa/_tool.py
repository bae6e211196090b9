"""A function as a tool: its entry in the manifest, and a checked way to call it."""

import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any, get_type_hints

from . import _docstring, _types
from ._context import Context
from ._errors import ArgumentError
from ._wire import Json, encode, present


class Parameter:
    def __init__(self, declared: inspect.Parameter, hint: Any, description: str | None) -> None:
        if declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
            raise TypeError("arguments are passed by name, so `/`, *args and **kwargs cannot work")
        if hint is None:
            raise TypeError("it needs a type hint")
        if not description:
            raise TypeError("it needs a description under `Args:` in the docstring")
        hint, nullable = _types.unwrap(hint)
        has_default = declared.default is not declared.empty
        self.name = declared.name
        self.description = description
        self.type = _types.from_hint(hint)
        self.required = not (nullable or has_default)
        # Kept as JSON, so that each call gets a copy of its own to change.
        self.default = json.loads(encode(declared.default)) if has_default else None
        if self.default is not None:
            self.type.check("default", self.default)

    def describe(self) -> Json:
        return present(
            name=self.name,
            **self.type.describe(),
            description=self.description,
            required=self.required,
            default=self.default,
        )

    def check(self, value: Any) -> Any:
        if value is None and self.required:
            raise ArgumentError(self.name, "is required")
        if value is None:
            value = json.loads(encode(self.default))
        return None if value is None else self.type.check(self.name, value)


class Tool:
    """Raises `TypeError` for a function that Anna's manifest cannot describe."""

    def __init__(self, function: Callable[..., Any], name: str, timeout: int | None) -> None:
        self.function = function
        self.name = name
        self.timeout = timeout
        self.description, descriptions = _docstring.parse(inspect.getdoc(function) or "")
        if inspect.iscoroutinefunction(function):
            from . import _loop  # noqa: F401  # Now, so that the first call does not wait for it.
        if not self.description:
            raise TypeError(f"tool `{name}` needs a docstring that says what it does")
        if timeout is not None and (type(timeout) is not int or timeout < 1):
            raise TypeError(f"the timeout of tool `{name}` must be whole seconds, at least 1")

        self.parameters: dict[str, Parameter] = {}
        self.context_names: list[str] = []
        hints = get_type_hints(function)
        for key, declared in inspect.signature(function).parameters.items():
            if hints.get(key) is Context:
                self.context_names.append(key)
                continue
            try:
                self.parameters[key] = Parameter(declared, hints.get(key), descriptions.get(key))
            except (TypeError, ValueError, ArgumentError) as error:
                raise TypeError(f"parameter `{key}` of tool `{name}`: {error}") from None

    def describe(self) -> Json:
        return present(
            name=self.name,
            description=self.description,
            timeout=self.timeout,
            parameters=[parameter.describe() for parameter in self.parameters.values()],
        )

    def call(self, arguments: Any, context: Context) -> Any:
        if arguments is None:
            arguments = {}
        if not isinstance(arguments, dict):
            raise ArgumentError("arguments", "must be of type object")
        for name, value in arguments.items():
            if value is not None and name not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise ArgumentError(name, f"is not a parameter; `{self.name}` takes {known}")
        checked = {name: each.check(arguments.get(name)) for name, each in self.parameters.items()}
        result = self.function(**checked, **dict.fromkeys(self.context_names, context))
        # A decorator may hide an `async def` behind a plain one.
        if isinstance(result, Awaitable):
            from . import _loop

            return _loop.finish(result)
        return result
