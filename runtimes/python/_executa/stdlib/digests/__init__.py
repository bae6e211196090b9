"""What `hashlib` gets from OpenSSL elsewhere: more hashes, their other names, and keys."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from ...patching import extend
from . import keys
from .md5_sha1 import Md5Sha1
from .ripemd import Ripemd160
from .sha2 import Sha512_224, Sha512_256
from .sm3 import Sm3

_ADDED = (Md5Sha1, Ripemd160, Sha512_224, Sha512_256, Sm3)
#: OpenSSL's other names, in lower case: a pattern, and what it stands for.
_SPELLINGS = (
    (r"sha(?:2?-)?(224|256|384|512)", r"sha\1"),
    (r"sha(?:2?-512/|512-)(224|256)", r"sha512_\1"),
    (r"sha3-(\d+)", r"sha3_\1"),
    (r"shake-?(\d+)", r"shake_\1"),
    (r"sha-1|ssl3-sha1", "sha1"),
    (r"ssl3-md5", "md5"),
    (r"blake2b-?512", "blake2b"),
    (r"blake2s-?256", "blake2s"),
    (r"ripemd(-160)?|rmd160", "ripemd160"),
)

_constructors: dict[str, Callable[..., Any]] = {
    **{name: getattr(hashlib, name) for name in hashlib.algorithms_guaranteed},
    **{kind.name: kind for kind in _ADDED},
}


def install() -> None:
    extend(hashlib, new, keys.pbkdf2_hmac, keys.scrypt, algorithms_available=set(_constructors))


def new(name: str, *arguments: Any, **options: Any) -> Any:
    """A new hash object of the named algorithm, which has been given any data passed."""
    if not isinstance(name, str):
        raise TypeError("name must be a string")
    constructor = _constructors.get(name) or _constructors.get(_usual_name(name.lower()))
    if constructor is None:
        raise ValueError(f"unsupported hash type {name}")
    return constructor(*arguments, **options)


def _usual_name(name: str) -> str:
    for pattern, usual in _SPELLINGS:
        if found := re.fullmatch(pattern, name):
            return found.expand(usual)
    return name
