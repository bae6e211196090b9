"""What a function's signature and docstring become, and which are refused."""

import enum
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Optional, TypedDict

import pytest

from executa import Context, Executa


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Point(TypedDict):
    x: int


def new_app(**options):
    return Executa("test", version="1.0.0", description="Tests.", **options)


def describe(function):
    app = new_app()
    assert app.tool(function) is function
    return app.manifest()["tools"][0]


def taking(hint, *default):
    def tool(value):
        """Does it.

        Args:
            value: Any.
        """

    tool.__annotations__ = {"value": hint}
    tool.__defaults__ = default or None
    return tool


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (taking("int"), {"type": "integer"}),
        (taking(Annotated[float, "unit"]), {"type": "number"}),
        (taking(Optional[bool]), {"type": "boolean", "required": False}),  # noqa: UP045
        (taking(Literal[1, 2] | None), {"type": "integer", "enum": [1, 2], "required": False}),
        (taking(list[dict[str, Any]]), {"type": "array", "items": {"type": "object"}}),
        (
            taking(list[Colour]),
            {"type": "array", "items": {"type": "string", "enum": ["red", "blue"]}},
        ),
        (taking(dict[str, int]), {"type": "object"}),
        (
            taking(Sequence[str], ("a",)),
            {"type": "array", "items": {"type": "string"}, "required": False, "default": ["a"]},
        ),
        (
            taking(Colour, Colour.RED),
            {"type": "string", "enum": ["red", "blue"], "required": False, "default": "red"},
        ),
    ],
)
def test_a_hint_becomes_a_parameter(function, expected):
    common = {"name": "value", "description": "Any.", "required": True}
    assert describe(function)["parameters"] == [common | expected]


@pytest.mark.parametrize(
    "function",
    [
        *map(taking, [bytes, Any, list, list[Any], set[str], tuple[int, int], int | str, Point]),
        *map(taking, [dict[int, str], list[int | None], Literal[1, "a"], Literal[None], None]),
        taking(int, "3"),
        taking(float, float("nan")),
        taking(Literal["a"], "b"),
    ],
)
def test_what_anna_cannot_express_is_refused(function):
    with pytest.raises(TypeError, match="parameter `value` of tool `tool`"):
        describe(function)


def no_docstring(): ...


def no_description(value: int):
    """Does it."""


def no_hint(value):
    """Does it.

    :param value: Any.
    """


def variadic(*value: int):
    """Does it."""


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (no_docstring, "needs a docstring"),
        (no_description, "Args:"),
        (no_hint, "type hint"),
        (variadic, "by name"),
    ],
)
def test_an_incomplete_function_is_refused(function, advice):
    with pytest.raises(TypeError, match=advice):
        describe(function)


def google(ctx: Context, first: str, second: str):
    """Does one
    thing.

    And says more.

    Args:
        first (str): Goes on
            second: over two lines.

        second:
            Starts late.

    Returns:
        first: Not a parameter.
    """


def sphinx(first: str, second: str, ctx: Context):
    """Does one thing.

    And says more.

    :param str first: Goes on
        second: over two lines.
    :param second: Starts late.
    :returns: Nothing.
    """


@pytest.mark.parametrize("function", [google, sphinx])
def test_descriptions_come_from_the_docstring(function):
    tool = describe(function)
    assert tool["description"] == "Does one thing.\n\nAnd says more."
    described = {each["name"]: each["description"] for each in tool["parameters"]}
    assert described == {"first": "Goes on second: over two lines.", "second": "Starts late."}


def test_a_name_is_used_once():
    app = new_app()
    app.tool(name="same")(google)
    with pytest.raises(ValueError, match="two tools named `same`"):
        app.tool(name="same")(sphinx)


def test_capabilities_are_annas():
    with pytest.raises(ValueError, match="no capability 'storage'"):
        new_app(capabilities=["storage"])
    manifest = new_app(capabilities=["aps.scope.user.write"], extra={"license": "MIT"}).manifest()
    assert (manifest["storage"], manifest["license"]) == ({"scopes": {"user": "rw"}}, "MIT")
