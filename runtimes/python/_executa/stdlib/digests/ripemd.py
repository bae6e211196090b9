"""RIPEMD-160. Plain Python is enough: it is used on keys and addresses, which are short."""

import struct

from .blocks import WORD, BlockHash, State, rotate

#: Takes the order of the message's words from one round to the next.
_PERMUTATION = (7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8)
#: By round and by word of the message.
_ROTATIONS = (
    (11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8),
    (12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7),
    (13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9),
    (14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6),
    (15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5),
)
#: For each round of a line, its function and its constant.
_LEFT = ((0, 0), (1, 0x5A827999), (2, 0x6ED9EBA1), (3, 0x8F1BBCDC), (4, 0xA953FD4E))
_RIGHT = ((4, 0x50A28BE6), (3, 0x5C4DD124), (2, 0x6D703EF3), (1, 0x7A6D76E9), (0, 0))


class Ripemd160(BlockHash):
    name = "ripemd160"
    digest_size = 20
    byte_order = "little"
    initial = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0)

    @staticmethod
    def compress(state: State, block: bytes) -> State:
        words = struct.unpack("<16I", block)
        left = _line(state, words, list(range(16)), _LEFT)
        right = _line(state, words, [(9 * at + 5) % 16 for at in range(16)], _RIGHT)
        return tuple(
            (state[(at + 1) % 5] + left[(at + 2) % 5] + right[(at + 3) % 5]) & WORD
            for at in range(5)
        )


def _line(state: State, words: State, order: list[int], rounds: tuple[State, ...]) -> State:
    a, b, c, d, e = state
    for (function, constant), rotations in zip(rounds, _ROTATIONS, strict=True):
        for at in order:
            mixed = a + _function(function, b, c, d) + words[at] + constant
            a, b, c, d, e = e, (rotate(mixed, rotations[at]) + e) & WORD, b, rotate(c, 10), d
        order = [_PERMUTATION[at] for at in order]
    return a, b, c, d, e


def _function(number: int, x: int, y: int, z: int) -> int:
    match number:
        case 0:
            return x ^ y ^ z
        case 1:
            return x & y | ~x & z
        case 2:
            return (x | ~y) ^ z
        case 3:
            return x & z | y & ~z
        case _:
            return x ^ (y | ~z)
