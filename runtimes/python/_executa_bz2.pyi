"""`recipes/compression/bz2.c`."""

def open_stream(level: int, /) -> tuple[int, object]:
    """Gives the library's code, and a stream. At level 0 that decompresses."""

def step(
    stream: object, data: memoryview, room: memoryview, finishes: bool, /
) -> tuple[int, int, int]:
    """Gives the library's code, and how many bytes were read and written."""
