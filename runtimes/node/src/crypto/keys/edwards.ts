// Ed25519 and X25519. Ed25519 hashes the whole message, so it gets the compiled SHA-512 in place of the package's.

import { eddsa } from "@noble/curves/abstract/edwards.js";
import { ed25519 as packaged } from "@noble/curves/ed25519.js";
import { digestNamed, digestOf } from "../digests";

export { x25519 } from "@noble/curves/ed25519.js";

/** RFC 8032, section 5.1.5. */
function prune(scalar: Uint8Array): Uint8Array<ArrayBuffer> {
  return scalar.with(0, scalar[0]! & 0xf8).with(31, (scalar[31]! & 0x7f) | 0x40);
}

const sha512 = (message: Uint8Array) => new Uint8Array(digestOf(digestNamed("sha512"), message));

export const ed25519 = eddsa(packaged.Point, sha512, { adjustScalarBytes: prune, zip215: false });
