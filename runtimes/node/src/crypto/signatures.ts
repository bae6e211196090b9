// Signing and verifying with RSA, ECDSA and Ed25519.

import { plainCodedError } from "../errors";
import { rsa } from "../native/rsa";
import { refuse } from "../refusals";
import { openSslError } from "./arguments";
import { digestOf, type Digest } from "./digests";
import { edwards } from "./keys/curves";
import { publicPart, type Key, type RsaKey } from "./keys/material";
import { writePkcs1 } from "./keys/structures";
import { freshBytes } from "./random";

/** Of PKCS #1 v1.5, with the name of the digest. */
const MOST_PADDING_BYTES = 30;
const SALT_OF_DIGEST_LENGTH = -1;
export const LONGEST_OR_ANY_SALT = -2;

export interface Scheme {
  digest: Digest;
  /** For RSA, it chooses PSS. */
  saltLength?: number;
  /** For ECDSA: "compact" is the two numbers side by side. */
  format: "der" | "compact";
}

export const unsupportedOperation = () =>
  plainCodedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
export const wrongOperationForKey = () =>
  openSslError(
    "ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE",
    "03000096",
    "digital envelope routines",
    "operation not supported for this keytype",
  );

function nativeSaltLength({ saltLength }: Scheme): number | undefined {
  if (saltLength === 0) throw refuse("RSA-PSS without a salt", "give a saltLength, such as the digest's length");
  return saltLength === LONGEST_OR_ANY_SALT ? 0 : saltLength;
}

export function signDigest(key: Key, hashed: Uint8Array, scheme: Scheme): Uint8Array {
  if (key.type === "ec") {
    const options = { prehash: false, lowS: false, format: scheme.format, extraEntropy: freshBytes(key.curve.length) };
    return key.curve.arithmetic().sign(hashed, key.secret!, options);
  }
  if (key.type !== "rsa") throw unsupportedOperation();
  const signature = rsa.sign(writePkcs1(key), hashed, scheme.digest.id, nativeSaltLength(scheme));
  if (signature) return signature;
  const padding =
    MOST_PADDING_BYTES + (scheme.saltLength === SALT_OF_DIGEST_LENGTH ? hashed.length : (scheme.saltLength ?? 0));
  if (key.numbers[0]!.length >= hashed.length + padding)
    throw plainCodedError(
      Error,
      "ERR_CRYPTO_OPERATION_FAILED",
      "The RSA key is damaged: its numbers do not fit together",
    );
  throw openSslError(
    "ERR_OSSL_RSA_DIGEST_TOO_BIG_FOR_RSA_KEY",
    "02000070",
    "rsa routines",
    "digest too big for rsa key",
  );
}

export function verifyDigest(key: Key, hashed: Uint8Array, scheme: Scheme, signature: Uint8Array): boolean {
  if (key.type === "rsa")
    return rsa.verify(
      writePkcs1(publicPart(key) as RsaKey),
      hashed,
      scheme.digest.id,
      nativeSaltLength(scheme),
      signature,
    );
  if (key.type !== "ec") throw unsupportedOperation();
  if (scheme.format === "compact" && signature.length !== 2 * key.curve.length) return false;
  return key.curve
    .arithmetic()
    .verify(signature, hashed, key.point, { prehash: false, lowS: false, format: scheme.format });
}

export function signData(key: Key, data: Uint8Array, scheme: Scheme): Uint8Array {
  if (key.type === "x25519") throw wrongOperationForKey();
  return key.type === "ed25519"
    ? edwards().ed25519.sign(data, key.secret!)
    : signDigest(key, digestOf(scheme.digest, data), scheme);
}

export function verifyData(key: Key, data: Uint8Array, scheme: Scheme, signature: Uint8Array): boolean {
  if (key.type === "x25519") throw wrongOperationForKey();
  if (key.type !== "ed25519") return verifyDigest(key, digestOf(scheme.digest, data), scheme, signature);
  const { ed25519 } = edwards();
  return signature.length === ed25519.lengths.signature && ed25519.verify(signature, data, key.point);
}
