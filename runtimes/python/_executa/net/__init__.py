"""Sockets, `select` and `ssl`, over the host's HTTP connector."""


def install() -> None:
    """Runs before the snapshot, and before `socket` is imported."""
