"""What the hashes that work block by block have in common."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Buffer
from typing import ClassVar, Literal, Self

State = tuple[int, ...]
WORD = 0xFFFFFFFF


class BlockHash(ABC):
    name: ClassVar[str]
    digest_size: ClassVar[int]
    block_size: ClassVar[int] = 64
    byte_order: ClassVar[Literal["big", "little"]] = "big"
    initial: ClassVar[State]

    def __init__(self, data: Buffer = b"", *, usedforsecurity: bool = True) -> None:
        self._state, self._rest, self._length = self.initial, b"", 0
        self.update(data)

    @staticmethod
    @abstractmethod
    def compress(state: State, block: bytes) -> State: ...

    def update(self, data: Buffer, /) -> None:
        added = bytes_of(data)
        self._length += len(added)
        pending, size = self._rest + added, self.block_size
        end = len(pending) - len(pending) % size
        for at in range(0, end, size):
            self._state = self.compress(self._state, pending[at : at + size])
        self._rest = pending[end:]

    def copy(self) -> Self:
        return copy.copy(self)

    def digest(self) -> bytes:
        last = self.copy()
        last.update(padding(self._length, self.block_size, self.byte_order))
        words = (word.to_bytes(self.block_size // 16, self.byte_order) for word in last._state)
        return b"".join(words)[: self.digest_size]

    def hexdigest(self) -> str:
        return self.digest().hex()


def padding(length: int, block_size: int, byte_order: Literal["big", "little"] = "big") -> bytes:
    bits = (length * 8).to_bytes(block_size // 8, byte_order)
    return b"\x80" + bytes(-(length + 1 + len(bits)) % block_size) + bits


def bytes_of(data: Buffer) -> bytes:
    if isinstance(data, str):
        raise TypeError("Strings must be encoded before hashing")
    return memoryview(data).tobytes()


def rotate(word: int, bits: int) -> int:
    """To the left, in 32 bits. Higher bits are ignored."""
    word &= WORD
    return (word << bits | word >> (32 - bits)) & WORD
