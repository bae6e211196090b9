"""Keys from passwords: PBKDF2 (RFC 8018) and scrypt (RFC 7914), with OpenSSL's limits."""

import hashlib
import operator
from array import array
from collections.abc import Buffer

import _executa_native

from .blocks import bytes_of
from .sha2 import VARIANTS

INT_MAX = 2**31 - 1
#: What scrypt may use if `maxmem` is 0.
DEFAULT_MEMORY = 32 * 2**20
#: Salsa20's state.
PIECE_SIZE = 64


def pbkdf2_hmac(
    hash_name: str, password: Buffer, salt: Buffer, iterations: int, dklen: int | None = None
) -> bytes:
    """Derives a key with PBKDF2, with HMAC as its pseudorandom function."""
    mac, salt = _Mac(hash_name, bytes_of(password)), bytes_of(salt)
    _check_count("iteration value", iterations)
    length = mac.size if dklen is None else _check_count("key length", dklen)
    numbers = range(1, -(-length // mac.size) + 1)
    parts = [mac.iterate(mac.of(salt + number.to_bytes(4)), iterations - 1) for number in numbers]
    return b"".join(parts)[:length]


def scrypt(
    password: Buffer, *, salt: Buffer, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64
) -> bytes:
    """Derives a key with scrypt."""
    n, r, p, maxmem, dklen = map(operator.index, (n, r, p, maxmem, dklen))
    if n < 2 or n & (n - 1):
        raise ValueError("n must be a power of 2.")
    if not 0 <= maxmem <= INT_MAX:
        raise ValueError(f"maxmem must be positive and smaller than {INT_MAX}")
    if not 0 < dklen <= INT_MAX:
        raise ValueError(f"dklen must be greater than 0 and smaller than {INT_MAX}")
    if r < 1 or p < 1 or n.bit_length() > 16 * r:
        raise ValueError("Invalid parameter combination for n, r, p, maxmem.")
    size = 2 * PIECE_SIZE * r
    if size * (n + p + 2) > (maxmem or DEFAULT_MEMORY):
        raise ValueError("memory limit exceeded: n, r and p need a larger maxmem")

    blocks = bytearray(pbkdf2_hmac("sha256", password, salt, 1, p * size))
    work = array("B", [0]) * (size * (n + 2) + PIECE_SIZE)
    for at in range(0, len(blocks), size):
        memoryview(work)[:size] = blocks[at : at + size]
        _executa_native.scrypt_mix(work.buffer_info()[0], size, n)
        blocks[at : at + size] = work[:size]
    return pbkdf2_hmac("sha256", password, blocks, 1, dklen)


class _Mac:
    """HMAC with one key, whose two blocks are hashed once."""

    def __init__(self, name: str, key: bytes) -> None:
        self._inner, self._outer = hashlib.new(name), hashlib.new(name)
        self.size = self._inner.digest_size
        if not self.size:
            raise ValueError(f"unsupported hash type {name}")
        if len(key) > self._inner.block_size:
            key = hashlib.new(name, key).digest()
        key = key.ljust(self._inner.block_size, b"\0")
        self._inner_key = bytes(byte ^ 0x36 for byte in key)
        self._outer_key = bytes(byte ^ 0x5C for byte in key)
        self._inner.update(self._inner_key)
        self._outer.update(self._outer_key)

    def of(self, message: bytes) -> bytes:
        inner, outer = self._inner.copy(), self._outer.copy()
        inner.update(message)
        outer.update(inner.digest())
        return outer.digest()

    def iterate(self, digest: bytes, rounds: int) -> bytes:
        """The XOR of `digest` and of the `rounds` HMACs that follow from it."""
        if rounds and (variant := VARIANTS.get(self._inner.name)):
            return variant.iterate(self._inner_key, self._outer_key, digest, rounds)
        total = int.from_bytes(digest)
        for _ in range(rounds):
            digest = self.of(digest)
            total ^= int.from_bytes(digest)
        return total.to_bytes(self.size)


def _check_count(what: str, count: int) -> int:
    if operator.index(count) < 1:
        raise ValueError(f"{what} must be greater than 0.")
    if count > INT_MAX:
        raise OverflowError(f"{what} is too great.")
    return count
