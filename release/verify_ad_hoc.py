"""Verifies a macOS host's ad-hoc signature on any system: verify_ad_hoc.py HOST

`rcodesign verify` fails every ad-hoc signature, as it expects a certificate. Such a signature is
only a list of digests, so this works them out again.
"""

import plistlib
import struct
import sys
from hashlib import sha256
from pathlib import Path

MACH_O_HEADER_BYTES = 32
LC_CODE_SIGNATURE = 0x1D
CODE_DIRECTORY_SLOT, ENTITLEMENTS_SLOT = 0, 5
BLOB_HEADER_BYTES = 8
AD_HOC, HARDENED_RUNTIME = 0x2, 0x10000
DIGEST_BYTES = sha256().digest_size


def require(condition: bool, fault: str) -> None:
    if not condition:
        sys.exit(f"{sys.argv[1]}: {fault}")


def signature_offset(image: bytes) -> int:
    (commands,) = struct.unpack_from("<I", image, 16)
    at = MACH_O_HEADER_BYTES
    for _ in range(commands):
        command, size, offset = struct.unpack_from("<3I", image, at)
        if command == LC_CODE_SIGNATURE:
            return int(offset)
        at += size
    sys.exit(f"{sys.argv[1]}: it is not signed")


def blobs_by_slot(signature: bytes) -> dict[int, bytes]:
    (count,) = struct.unpack_from(">I", signature, 8)
    blobs = {}
    for slot, at in struct.iter_unpack(">2I", signature[12 : 12 + 8 * count]):
        (length,) = struct.unpack_from(">I", signature, at + 4)
        blobs[slot] = signature[at : at + length]
    return blobs


def verify(image: bytes) -> None:
    code_end = signature_offset(image)
    blobs = blobs_by_slot(image[code_end:])
    directory = blobs[CODE_DIRECTORY_SLOT]
    flags, digests, _, special_slots, _, limit = struct.unpack_from(">6I", directory, 12)
    page_bytes = 1 << directory[39]

    def matches(index: int, content: bytes) -> bool:
        return directory.startswith(sha256(content).digest(), digests + index * DIGEST_BYTES)

    require(flags == AD_HOC | HARDENED_RUNTIME, "it is not ad hoc with the hardened runtime")
    require(limit == code_end, "the signature does not cover all of the code")
    for page, start in enumerate(range(0, limit, page_bytes)):
        content = image[start : min(start + page_bytes, limit)]
        require(matches(page, content), f"page {page} changed after it was signed")
    for slot in blobs.keys() & range(1, special_slots + 1):
        require(matches(-slot, blobs[slot]), f"slot {slot} changed after it was signed")

    has_entitlements = ENTITLEMENTS_SLOT in blobs and special_slots >= ENTITLEMENTS_SLOT
    require(has_entitlements, "no entitlements are signed")
    expected = plistlib.loads(Path(__file__).with_name("entitlements.plist").read_bytes())
    signed = plistlib.loads(blobs[ENTITLEMENTS_SLOT][BLOB_HEADER_BYTES:])
    require(signed == expected, f"its entitlements are {signed}")


if __name__ == "__main__":
    verify(Path(sys.argv[1]).read_bytes())
    print(f"{sys.argv[1]}: the signature, the hardened runtime and the entitlement are in order")
