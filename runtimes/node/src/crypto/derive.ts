// Key derivation. Each function checks and copies its arguments at once, and gives the work.

import { Buffer } from "node:buffer";
import { isBinary } from "../bytes";
import {
  codedError,
  invalidArgType,
  outOfRange,
  plainCodedError,
  validateInt32,
  validateInteger,
  validateString,
  validateUint32,
} from "../errors";
import { digest as native } from "../native/digest";
import { bytesOf } from "./arguments";
import { digestNamed } from "./digests";
import { KeyObject, secretOf } from "./keys/object";

const SCRYPT_DEFAULTS = { N: 16384, r: 8, p: 1, maxmem: 32 << 20 };
const LONGEST_HKDF_INFO = 1024;
const MOST_HKDF_BLOCKS = 255;

const copyOf = (value: unknown, name: string) => new Uint8Array(bytesOf(value, name));

export function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
): () => Buffer<ArrayBuffer> {
  validateString(digest, "digest");
  const [secret, saltBytes] = [copyOf(password, "password"), copyOf(salt, "salt")];
  validateInt32(iterations, "iterations", 1);
  validateInt32(length, "keylen", 0);
  const { id } = digestNamed(digest);
  return () => {
    const key = Buffer.alloc(length);
    native.pbkdf2(key, secret, saltBytes, id, iterations);
    return key;
  };
}

export function hkdf(digest: unknown, key: unknown, salt: unknown, info: unknown, length: unknown): () => ArrayBuffer {
  validateString(digest, "digest");
  if (typeof key !== "string" && !isBinary(key) && !(key instanceof KeyObject)) {
    throw invalidArgType("ikm", ["string", "SecretKeyObject", "ArrayBuffer", "TypedArray", "DataView", "Buffer"], key);
  }
  const [secret, saltBytes, infoBytes] = [new Uint8Array(secretOf(key)), copyOf(salt, "salt"), copyOf(info, "info")];
  validateInteger(length, "length", 0);
  if (infoBytes.length > LONGEST_HKDF_INFO)
    throw outOfRange("info", `must not contain more than ${LONGEST_HKDF_INFO} bytes`, infoBytes.length);
  const { id, length: blockLength } = digestNamed(digest);
  if (length > MOST_HKDF_BLOCKS * blockLength)
    throw plainCodedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return () => {
    const derived = new Uint8Array(length);
    native.hkdf(derived, secret, saltBytes, id, infoBytes);
    return derived.buffer;
  };
}

export type ScryptOptions = Partial<
  Record<"N" | "r" | "p" | "cost" | "blockSize" | "parallelization" | "maxmem", number>
>;

function scryptParameter(options: ScryptOptions, short: "N" | "r" | "p", long: keyof ScryptOptions): number {
  if (options[short] !== undefined && options[long] !== undefined)
    throw codedError(Error, "ERR_CRYPTO_SCRYPT_INVALID_PARAMETER", "Invalid scrypt parameter");
  const value = options[short] ?? options[long] ?? 0;
  validateUint32(value, options[short] === undefined ? long : short);
  return value || SCRYPT_DEFAULTS[short];
}

export function scrypt(password: unknown, salt: unknown, length: unknown, options?: ScryptOptions): () => Buffer {
  const [secret, saltBytes] = [copyOf(password, "password"), copyOf(salt, "salt")];
  validateInt32(length, "keylen", 0);
  options ??= {};
  const N = scryptParameter(options, "N", "cost");
  const r = scryptParameter(options, "r", "blockSize");
  const p = scryptParameter(options, "p", "parallelization");
  validateInteger(options.maxmem ?? 0, "maxmem", 0);
  const invalid = (detail: string) =>
    plainCodedError(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params${detail}`);
  if (N < 2 || (N & (N - 1)) !== 0) throw invalid("");
  const needed = 128 * r * (N + 2 + p);
  if (needed > (options.maxmem || SCRYPT_DEFAULTS.maxmem) || N >= 2 ** (16 * r)) {
    throw invalid(": error:030000AC:digital envelope routines::memory limit exceeded");
  }
  return () => {
    const key = Buffer.alloc(length);
    if (native.scrypt(key, secret, saltBytes, N, r, p)) return key;
    throw plainCodedError(
      Error,
      "ERR_MEMORY_ALLOCATION_FAILED",
      `scrypt needs ${Math.ceil(needed / 2 ** 20)} MiB; raise the module's \`memory\``,
    );
  };
}
