// The digests by their names.

import { Buffer } from "node:buffer";
import { plainCodedError } from "../errors";
import { digest as native } from "../native/digest";
import { refuse } from "../refusals";

export interface Digest {
  /** libtorsion's `hash_id_t`. */
  id: number;
  length: number;
  /** For one whose output has any length, the most that libtorsion gives. */
  longest?: number;
}

const DIGESTS: [names: string, Digest][] = [
  ["blake2b512", { id: 4, length: 64 }],
  ["blake2s256", { id: 8, length: 32 }],
  ["md5 RSA-MD5 md5WithRSAEncryption ssl3-md5", { id: 18, length: 16 }],
  ["md5-sha1", { id: 19, length: 36 }],
  ["ripemd160 RSA-RIPEMD160 ripemd ripemd160WithRSA rmd160", { id: 20, length: 20 }],
  ["sha1 RSA-SHA1 RSA-SHA1-2 sha1WithRSAEncryption ssl3-sha1", { id: 21, length: 20 }],
  ["sha224 RSA-SHA224 sha224WithRSAEncryption", { id: 22, length: 28 }],
  ["sha256 RSA-SHA256 sha256WithRSAEncryption", { id: 23, length: 32 }],
  ["sha384 RSA-SHA384 sha384WithRSAEncryption", { id: 24, length: 48 }],
  ["sha512 RSA-SHA512 sha512WithRSAEncryption", { id: 25, length: 64 }],
  ["sha3-224 RSA-SHA3-224", { id: 26, length: 28 }],
  ["sha3-256 RSA-SHA3-256", { id: 27, length: 32 }],
  ["sha3-384 RSA-SHA3-384", { id: 28, length: 48 }],
  ["sha3-512 RSA-SHA3-512", { id: 29, length: 64 }],
  ["shake128", { id: 30, length: 16, longest: 168 }],
  ["shake256", { id: 31, length: 32, longest: 136 }],
];
const ONLY_IN_NODE = /sm3|sha-?512[-/]2(24|56)/i;
/** OpenSSL also takes SHA-256 and SHA2-256, without listing them. */
const HYPHENATED = /^sha2?-(?=(1|224|256|384|512)$)/;

const byName = new Map(
  DIGESTS.flatMap(([names, digest]) => names.split(" ").map((name) => [name.toLowerCase(), digest])),
);

export const getHashes = () => DIGESTS.flatMap(([names]) => names.split(" ")).sort();

export function findDigest(name: string): Digest | undefined {
  const digest = byName.get(name) ?? byName.get(name.toLowerCase().replace(HYPHENATED, "sha"));
  if (!digest && ONLY_IN_NODE.test(name)) throw refuse(`the digest ${name}`, "use one that crypto.getHashes() lists");
  return digest;
}

/** For HMAC, key derivation and signatures, which need an output of fixed length. */
export function digestNamed(name: string): Digest {
  const digest = findDigest(name);
  if (!digest || digest.longest)
    throw plainCodedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return digest;
}

export function finish(state: Uint8Array, length: number): Buffer<ArrayBuffer> {
  const output = Buffer.alloc(length);
  native.finish(state, output);
  return output;
}

/** With a key, the HMAC. */
export function digestOf({ id, length }: Digest, data: Uint8Array, key?: Uint8Array): Buffer<ArrayBuffer> {
  const state = key ? native.startHmac(id, key) : native.start(id);
  native.update(state, data);
  return finish(state, length);
}
