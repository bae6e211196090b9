"""Prints the rows of the table in docs/performance.md."""

from driver import Sampler, Tool, medians


def shown(seconds: float) -> str:
    scale, unit = next(pair for pair in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= pair[0])
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def compare(work: str, ours: Sampler, theirs: Sampler, rounds: int, against: str = "native") -> float:
    times = medians({"ours": ours, "theirs": theirs}, rounds)
    return row(work, times["ours"], times["theirs"], against)


def row(work: str, ours: float, theirs: float, against: str = "native") -> float:
    print(f"| {work} | {shown(ours)} | {shown(theirs)} {against} | {ours / theirs:.2f} |", flush=True)
    return ours / theirs


def memory_row(work: str, field: str, ours: Tool, theirs: Tool, against: str) -> None:
    first, second = (tool.status(field) * 1024 / 1e6 for tool in (ours, theirs))
    print(f"| {work} | {first:.1f} MB | {second:.1f} MB {against} | {first / second:.2f} |", flush=True)
