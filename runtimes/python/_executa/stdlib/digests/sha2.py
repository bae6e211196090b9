"""SHA-2 on the block functions of `native/8-sha2.wat`: the shortened SHA-512s, and fast PBKDF2."""

import math
import struct
from array import array

import _executa_native

from .blocks import BlockHash, State, padding

#: The work area's parts, as offsets in bytes.
_STATE, _INNER, _OUTER, _SUM, _MESSAGE, _CONSTANTS = 0, 64, 128, 192, 256, 896
_PRIMES = [n for n in range(2, 410) if all(n % factor for factor in range(2, n))]


def _cube_root(number: int) -> int:
    root = 1 << (number.bit_length() // 3 + 1)
    while root**3 > number:
        root = (2 * root + number // root**2) // 3
    return root


class Variant:
    """SHA-256 or SHA-512. Their constants are the fractions of the primes' roots."""

    def __init__(self, word: str, rounds: int) -> None:
        self._word, self._size = word, struct.calcsize(word)
        bits = self._size * 8
        self.initial = tuple(math.isqrt(prime << 2 * bits) % 2**bits for prime in _PRIMES[:8])
        constants = [_cube_root(prime << 3 * bits) % 2**bits for prime in _PRIMES[:rounds]]
        self._blank = array(word, bytes(_CONSTANTS)) + array(word, constants)

    def compress(self, state: State, block: bytes) -> State:
        work = self._blank[:]
        self._put(work, _STATE, state)
        self._put(work, _MESSAGE, self._words(block))
        _executa_native.sha2_block(work.buffer_info()[0], 8 * self._size)
        return tuple(work[:8])

    def iterate(self, inner_key: bytes, outer_key: bytes, first: bytes, rounds: int) -> bytes:
        """The XOR of `first` and of the `rounds` HMACs that follow from it."""
        work, block_size = self._blank[:], len(inner_key)
        self._put(work, _INNER, self.compress(self.initial, inner_key))
        self._put(work, _OUTER, self.compress(self.initial, outer_key))
        self._put(work, _SUM, self._words(first))
        message = first + padding(block_size + len(first), block_size)
        self._put(work, _MESSAGE, self._words(message))
        _executa_native.pbkdf2_rounds(work.buffer_info()[0], len(first), rounds)
        return struct.pack(f">8{self._word}", *work[_SUM // self._size :][:8])

    def _words(self, data: bytes) -> State:
        return struct.unpack(f">{len(data) // self._size}{self._word}", data)

    def _put(self, work: array[int], offset: int, words: State) -> None:
        at = offset // self._size
        work[at : at + len(words)] = array(self._word, words)


VARIANTS = {"sha256": Variant("I", 64), "sha512": Variant("Q", 80)}


class _Sha512T(BlockHash):
    block_size = 128
    compress = staticmethod(VARIANTS["sha512"].compress)

    def __init_subclass__(cls) -> None:
        """Each length starts from the hash of its own name."""
        name = f"SHA-512/{cls.digest_size * 8}".encode()
        state = tuple(word ^ 0xA5A5A5A5A5A5A5A5 for word in VARIANTS["sha512"].initial)
        cls.initial = cls.compress(state, name + padding(len(name), cls.block_size))


class Sha512_224(_Sha512T):
    name = "sha512_224"
    digest_size = 28


class Sha512_256(_Sha512T):
    name = "sha512_256"
    digest_size = 32
