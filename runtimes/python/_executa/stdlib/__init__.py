"""What the standard library has natively, and lacks on WASI."""

import _executa_native


def _unknown(*_: int) -> None:
    raise OSError


def install() -> None:
    """Runs before the snapshot."""
    _executa_native.on_local_time(_unknown, _unknown)  # type: ignore[arg-type]


def start() -> None:
    """Runs at each start, once the environment is in place."""
