"""The IANA time zone database, which `build` puts beside the runtime for the snapshot to keep."""

from collections.abc import Iterable

from _executa.library import walk

BUILD_FOLDER = "/0/zones"

_zones: dict[str, bytes] = {}


def pack() -> None:
    # Many names are links to one zone.
    shared: dict[bytes, bytes] = {}
    for path, data in walk(BUILD_FOLDER):
        _zones[path.removeprefix(f"{BUILD_FOLDER}/")] = shared.setdefault(data, data)


def read(name: str) -> bytes | None:
    """The zone's TZif data."""
    return _zones.get(name)


def names() -> Iterable[str]:
    return _zones.keys()
