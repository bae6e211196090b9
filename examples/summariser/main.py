"""Summarises text of any usual length with the user's own model, so it needs no API key."""

import textwrap
from typing import Any, Literal

from executa import ArgumentError, Context, Executa, ToolError

# Anna may allow a call only 8 samples and 32,000 tokens. At about 4 characters to
# the token, this many parts of this size stay within both.
PART_CHARACTERS = 16_000
MAX_PARTS = 6
NOTE_TOKENS = 400

SENTENCES = {"short": 2, "medium": 5, "long": 10}
# The text is only ever a user message, so that it is not taken for instructions.
NOTES_PROMPT = "The user sends one part of a document. List its main facts, and add nothing."
SUMMARY_PROMPT = (
    "The user sends a document, or notes on one. Summarise it in its own language in at most "
    "{sentences} sentences, and give up to five key points."
)
SUMMARY_SCHEMA = {
    "type": "object",
    "properties": {
        "summary": {"type": "string"},
        "key_points": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["summary", "key_points"],
    "additionalProperties": False,
}

app = Executa(
    "summariser",
    version="0.1.0",
    description="Summarises text with the user's own model.",
    capabilities=["llm.sample"],
)


@app.tool(timeout=180)
def summarise(
    ctx: Context, text: str, length: Literal["short", "medium", "long"] = "medium"
) -> dict[str, Any]:
    """Summarises a text and lists its key points.

    Args:
        text: The text, of up to about 90,000 characters.
        length: How long the summary may be.
    """
    if not text.strip():
        raise ArgumentError("text", "is empty")
    parts = [text]
    if len(text) > PART_CHARACTERS:
        parts = textwrap.wrap(text, PART_CHARACTERS, replace_whitespace=False, expand_tabs=False)
    if len(parts) > MAX_PARTS:
        raise ArgumentError("text", f"is too long at {len(text):,} characters; send it in pieces")

    material = parts[0] if len(parts) == 1 else take_notes(ctx, parts)
    system = SUMMARY_PROMPT.format(sentences=SENTENCES[length])
    match ctx.sample_json(material, SUMMARY_SCHEMA, system=system):
        case {"summary": str(summary), "key_points": list(points)}:
            return {"summary": summary, "key_points": points, "parts": len(parts)}
        case _:
            raise ToolError("the model did not answer with a summary and key points")


def take_notes(ctx: Context, parts: list[str]) -> str:
    notes = []
    for number, part in enumerate(parts, start=1):
        notes.append(ctx.sample(part, system=NOTES_PROMPT, max_tokens=NOTE_TOKENS).text)
        ctx.progress(step=number, total=len(parts))
    return "\n\n".join(notes)


if __name__ == "__main__":
    app.run()
