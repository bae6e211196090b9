"""Descriptions of a tool and its parameters, from a Google or Sphinx docstring."""

import re

_SECTION = re.compile(r"^(Args|Arguments|Parameters|Returns|Raises|Examples?):$|^:\w[^:]*:", re.M)
_ARGS = re.compile(r"^(?:Args|Arguments|Parameters):\n((?:(?:[ \t].*)?\n)+)", re.M)
# An entry goes on over the lines that are indented further than its first.
_ARGS_ENTRY = re.compile(r"^([ \t]+)(\w+)(?: \(.*?\))?:(.*(?:\n+\1[ \t].*)*)", re.M)
_PARAM = re.compile(r"^:param (?:[^:]* )?(\w+):(.*(?:\n[ \t].*)*)", re.M)


def parse(docstring: str) -> tuple[str, dict[str, str]]:
    """The text before the first section, and each parameter's description."""
    paragraphs = _SECTION.split(docstring, maxsplit=1)[0].strip().split("\n\n")
    entries = _PARAM.findall(docstring)
    for section in _ARGS.findall(docstring + "\n"):
        entries += [(name, text) for _, name, text in _ARGS_ENTRY.findall(section)]
    return "\n\n".join(map(_unwrap, paragraphs)), {name: _unwrap(text) for name, text in entries}


def _unwrap(text: str) -> str:
    return " ".join(text.split())
