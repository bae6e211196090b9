"""The parts of the standard library that CPython lacks on WASI, or gets wrong there."""

from . import (
    clocks,
    compression,
    digests,
    duplicates,
    files,
    local_time,
    modules,
    processes,
    shortcuts,
    signals,
    sqlite,
    strftime,
    user,
    zone_data,
)


def install() -> None:
    """Runs once, before the snapshot and before the modules that look for these parts."""
    modules.install()
    clocks.install()
    compression.install()
    digests.install()
    duplicates.install()
    files.install()
    local_time.install()
    processes.install()
    shortcuts.install()
    signals.install()
    sqlite.install()
    strftime.install()
    user.install()
    zone_data.install()


def start() -> None:
    """Runs at each start, to forget the moment at which the snapshot was made."""
    clocks.start()
    local_time.start()
    processes.start()
    zone_data.start()
