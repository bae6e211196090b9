"""The two digests one after the other, as early TLS has them."""

import hashlib
from collections.abc import Buffer


class Md5Sha1:
    name = "md5-sha1"
    digest_size = 36
    block_size = 64

    def __init__(self, data: Buffer = b"", *, usedforsecurity: bool = True) -> None:
        self._parts = [hashlib.md5(data), hashlib.sha1(data)]

    def update(self, data: Buffer, /) -> None:
        for part in self._parts:
            part.update(data)

    def copy(self) -> Md5Sha1:
        other = Md5Sha1()
        other._parts = [part.copy() for part in self._parts]
        return other

    def digest(self) -> bytes:
        return b"".join(part.digest() for part in self._parts)

    def hexdigest(self) -> str:
        return self.digest().hex()
