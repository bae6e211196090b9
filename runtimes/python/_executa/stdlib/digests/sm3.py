"""SM3 (GB/T 32905), with which some Chinese services sign requests."""

import struct

from .blocks import WORD, BlockHash, State, rotate


class Sm3(BlockHash):
    name = "sm3"
    digest_size = 32
    initial = (
        0x7380166F, 0x4914B2B9, 0x172442D7, 0xDA8A0600,
        0xA96F30BC, 0x163138AA, 0xE38DEE4D, 0xB0FB0E4E,
    )  # fmt: skip

    @staticmethod
    def compress(state: State, block: bytes) -> State:
        words = list(struct.unpack(">16I", block))
        while len(words) < 68:
            x = words[-16] ^ words[-9] ^ rotate(words[-3], 15)
            words.append(x ^ rotate(x, 15) ^ rotate(x, 23) ^ rotate(words[-13], 7) ^ words[-6])
        a, b, c, d, e, f, g, h = state
        for step in range(64):
            if step < 16:
                constant, left, right = 0x79CC4519, a ^ b ^ c, e ^ f ^ g
            else:
                constant, left, right = 0x7A879D8A, a & b | a & c | b & c, e & f | ~e & g
            mixed = rotate(rotate(a, 12) + e + rotate(constant, step % 32), 7)
            left = (left + d + (mixed ^ rotate(a, 12)) + (words[step] ^ words[step + 4])) & WORD
            right = (right + h + mixed + words[step]) & WORD
            a, b, c, d = left, a, rotate(b, 9), c
            e, f, g, h = right ^ rotate(right, 9) ^ rotate(right, 17), e, rotate(f, 19), g
        return tuple(old ^ new for old, new in zip(state, (a, b, c, d, e, f, g, h), strict=True))
