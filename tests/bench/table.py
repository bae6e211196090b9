"""Collects the rows, and lays them out as docs/performance.md has them."""

import sys

from driver import Sampler, Tool, medians

LEAD_HEADING = "Ten figures"
# The rows that decide a user's choice. They leave their groups, and come first in this order.
LEAD = [
    "Rust, a small call",
    "Rust, a 1 MiB call",
    "Rust, spawn to first result",
    "Rust, computation",
    "Go example, one call",
    "Python with the SDK, one call",
    "Python with the SDK, resident memory",
    "Python with the SDK, first result after an install",
    "Node script, one call",
    "TypeScript with the SDK and a package, one call",
]
HEAD = "| Work | In the host | Compared with | Ratio |\n|---|---|---|---|"

_rows: list[tuple[str, str]] = []


def shown(seconds: float) -> str:
    scale, unit = next(pair for pair in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= pair[0])
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def compare(work: str, ours: Sampler, theirs: Sampler, rounds: int, against: str = "native") -> float:
    times = medians({"ours": ours, "theirs": theirs}, rounds)
    return row(work, times["ours"], times["theirs"], against)


def row(work: str, ours: float, theirs: float, against: str = "native") -> float:
    text_row(work, shown(ours), f"{shown(theirs)} {against}", f"{ours / theirs:.2f}")
    return ours / theirs


def memory_row(work: str, field: str, ours: Tool, theirs: Tool, against: str) -> None:
    first, second = (tool.status(field) * 1024 / 1e6 for tool in (ours, theirs))
    text_row(work, f"{first:.1f} MB", f"{second:.1f} MB {against}", f"{first / second:.2f}")


def text_row(work: str, ours: str, theirs: str = "", ratio: str = "") -> None:
    line = f"| {work} | {ours} | {theirs} | {ratio} |".replace("  ", " ")
    _rows.append((work, line))
    # A whole run is long, and may be cut short.
    print(line, file=sys.stderr, flush=True)


def take_rows() -> list[tuple[str, str]]:
    """The work and the line of each row since the last time."""
    taken, _rows[:] = _rows[:], []
    return taken


def page(groups: dict[str, list[tuple[str, str]]]) -> str:
    lines = {work: line for rows in groups.values() for work, line in rows}
    tables = {LEAD_HEADING: [lines[work] for work in LEAD if work in lines]}
    tables |= {heading: [line for work, line in rows if work not in LEAD] for heading, rows in groups.items()}
    return "\n\n".join("\n".join([f"## {heading}\n", HEAD, *rows]) for heading, rows in tables.items() if rows)
