"""The request and the reply that sampling and `agent/complete` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from ._wire import Json, present

DEFAULT_MAX_TOKENS = 1024


@dataclass(frozen=True)
class Message:
    """One turn of a conversation."""

    role: Literal["user", "assistant", "system"]
    text: str


Prompt = str | Sequence[Message]


class SamplingOptions(TypedDict, total=False):
    system: str | None
    max_tokens: int | None
    temperature: float | None
    stop: Sequence[str] | None
    #: Anna's `modelPreferences`: `hints`, `costPriority`, `speedPriority`, `intelligencePriority`.
    model_preferences: Json | None


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    total_tokens: int


@dataclass(frozen=True)
class Completion:
    """A model's answer."""

    text: str
    model: str | None
    stop_reason: str | None
    usage: Usage


def params(prompt: Prompt, options: SamplingOptions) -> Json:
    if unknown := options.keys() - SamplingOptions.__optional_keys__:
        raise TypeError(f"sampling has no option `{unknown.pop()}`")
    messages = [Message("user", prompt)] if isinstance(prompt, str) else prompt
    return {"maxTokens": DEFAULT_MAX_TOKENS} | present(
        messages=[{"role": m.role, "content": {"type": "text", "text": m.text}} for m in messages],
        maxTokens=options.get("max_tokens"),
        systemPrompt=options.get("system"),
        temperature=options.get("temperature"),
        stopSequences=options.get("stop"),
        modelPreferences=options.get("model_preferences"),
    )


def completion(reply: Json) -> Completion:
    usage = reply.get("usage") or {}
    return Completion(
        text=(reply.get("content") or {}).get("text") or "",
        model=reply.get("model"),
        stop_reason=reply.get("stopReason"),
        usage=Usage(*(usage.get(f"{kind}Tokens") or 0 for kind in ("input", "output", "total"))),
    )
