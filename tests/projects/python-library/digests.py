import hashlib
import hmac
import io

from outcomes import outcome

NAMES = sorted({*hashlib.algorithms_guaranteed} - {"shake_128", "shake_256"})
NAMES += ["sha512_224", "sha512_256", "ripemd160", "sm3", "md5-sha1"]
DATA = bytes(range(256)) * 2


def hashes():
    yield set(NAMES) <= hashlib.algorithms_available
    for name in NAMES:
        growing = hashlib.new(name, usedforsecurity=False)
        yield growing.name, growing.digest_size, growing.block_size
        # The sums of these lie on both sides of each block's last free byte.
        for size in (0, 55, 1, 8, 47, 1, 16, 300):
            before = growing.copy()
            growing.update(memoryview(DATA)[:size])
            yield name, before.digest(), growing.hexdigest()
        yield hashlib.file_digest(io.BytesIO(DATA), name).hexdigest()
        yield hmac.new(DATA, b"text", name).hexdigest(), hmac.digest(b"key", DATA, name)
        yield outcome(hashlib.new, name, "text")


def spellings():
    names = "SHA256 SHA-256 sha2-384 SHA-1 SHA512-256 SHA-512/224 SHA3-256 BLAKE2b512 RMD160 MD5 no"
    for name in names.split():
        yield outcome(lambda name: hashlib.new(name, data=b"a").hexdigest(), name)
        yield outcome(hmac.digest, b"key", b"a", name) if name != "no" else None
    yield hashlib.new("SHAKE128", b"a").hexdigest(5)


def pbkdf2():
    for name in [*NAMES, "SHA256"]:
        for password, rounds, length in [(b"", 1, None), (b"secret", 20, 70), (DATA, 2, 1)]:
            yield name, hashlib.pbkdf2_hmac(name, password, bytearray(b"salt"), rounds, length)
    for name in ("sha256", "sha512"):
        yield hashlib.pbkdf2_hmac(hash_name=name, password=b"a", salt=b"", iterations=20_000)
    for arguments in [("a", b"", 1), (b"", b"", 0), (b"", b"", 1, 0), (b"", b"", 1.0)]:
        yield outcome(hashlib.pbkdf2_hmac, "sha256", *arguments)


def scrypt():
    for n, r, p in [(2, 1, 1), (16, 3, 2), (16384, 8, 1), (32768, 8, 1), (3, 1, 1), (65536, 1, 1)]:
        yield outcome(hashlib.scrypt, b"secret", salt=b"salt", n=n, r=r, p=p, dklen=40)
    yield outcome(hashlib.scrypt, b"", salt=b"", n=16, r=1, p=1, maxmem=100)
    yield outcome(hashlib.scrypt, "text", salt=b"", n=16, r=1, p=1)
