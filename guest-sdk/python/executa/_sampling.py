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
    #: Lets the model reason first: `True`, or Anna's `effort`, `budgetTokens`, `includeReasoning`.
    thinking: bool | Json | None
    #: What `sample_json` does with a model that takes no schema. `json_object` needs the word
    #: JSON in the prompt.
    on_unsupported: Literal["error", "json_object", "text"] | None


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    output_tokens: int
    total_tokens: int
    #: Where the model tells.
    reasoning_tokens: int | None = None


@dataclass(frozen=True)
class Completion:
    """A model's answer."""

    text: str
    model: str | None
    stop_reason: str | None
    usage: Usage
    #: What it thought, if `includeReasoning` asked and the model tells.
    reasoning: str | None = None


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
        thinking=options.get("thinking"),
        onUnsupported=options.get("on_unsupported"),
    )


def completion(reply: Json) -> Completion:
    usage = reply.get("usage") or {}
    thinking = (reply.get("_meta") or {}).get("thinking") or {}
    return Completion(
        text=(reply.get("content") or {}).get("text") or "",
        model=reply.get("model"),
        stop_reason=reply.get("stopReason"),
        usage=Usage(
            input_tokens=usage.get("inputTokens") or 0,
            output_tokens=usage.get("outputTokens") or 0,
            total_tokens=usage.get("totalTokens") or 0,
            reasoning_tokens=usage.get("reasoningTokens"),
        ),
        reasoning=thinking.get("reasoning"),
    )
