// createSign, createVerify, sign and verify.

import type { Buffer } from "node:buffer";
import { Writable, type WritableOptions } from "node:stream";
import { viewBytes } from "../bytes";
import { codedError, invalidArgType, invalidArgValue, plainCodedError, validateString } from "../errors";
import { digest as native } from "../native/digest";
import { asBuffer, bytesOf, dataOf, encoded, later, openSslError, type Callback } from "./arguments";
import { constants } from "./constants";
import { digestNamed, findDigest, finish, type Digest } from "./digests";
import type { Key } from "./keys/material";
import { keyOf } from "./keys/object";
import { LONGEST_OR_ANY_SALT, signData, signDigest, verifyData, verifyDigest, type Scheme } from "./signatures";

interface KeyOptions {
  padding?: number;
  saltLength?: number;
  dsaEncoding?: string;
}

const keyRequired = () => codedError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");

function schemeOf(digest: Digest, input: unknown): Scheme {
  const {
    padding = constants.RSA_PKCS1_PADDING,
    saltLength = LONGEST_OR_ANY_SALT,
    dsaEncoding = "der",
  } = input as KeyOptions;
  if (padding !== constants.RSA_PKCS1_PADDING && padding !== constants.RSA_PKCS1_PSS_PADDING)
    throw invalidArgValue("options.padding", padding);
  if (saltLength !== saltLength >> 0) throw invalidArgValue("options.saltLength", saltLength);
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidArgValue("options.dsaEncoding", dsaEncoding);
  return {
    digest,
    saltLength: padding === constants.RSA_PKCS1_PSS_PADDING ? saltLength : undefined,
    format: dsaEncoding === "der" ? "der" : "compact",
  };
}

const takeDigest = Symbol("takeDigest");

class Digesting extends Writable {
  readonly #digest: Digest;
  #state: Uint8Array | undefined;

  constructor(algorithm: string, options?: WritableOptions) {
    super(options);
    validateString(algorithm, "algorithm");
    const digest = findDigest(algorithm);
    if (!digest) throw plainCodedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest");
    this.#digest = digest;
    this.#state = native.start(digest.id);
  }

  update(data: unknown, encoding?: string): this {
    native.update(this.#openState(), dataOf(data, encoding));
    return this;
  }

  override _write(chunk: unknown, encoding: string, callback: () => void): void {
    this.update(chunk, encoding);
    callback();
  }

  [takeDigest](keyOptions: unknown): [hashed: Uint8Array, Scheme] {
    const scheme = schemeOf(this.#digest, keyOptions);
    const hashed = finish(this.#openState(), this.#digest.length);
    this.#state = undefined;
    return [hashed, scheme];
  }

  #openState(): Uint8Array {
    if (!this.#state) throw plainCodedError(Error, "ERR_CRYPTO_INVALID_STATE", "Not initialised");
    return this.#state;
  }
}

export class Sign extends Digesting {
  sign(key: unknown, encoding?: string): Buffer | string {
    if (!key) throw keyRequired();
    return encoded(signDigest(keyOf(key, true), ...this[takeDigest](key)), encoding);
  }
}

export class Verify extends Digesting {
  verify(key: unknown, signature: unknown, encoding?: string): boolean {
    return verifyDigest(keyOf(key, false), ...this[takeDigest](key), bytesOf(signature, "signature", encoding));
  }
}

function digestFor(key: Key, algorithm: unknown): Digest {
  if (algorithm === null || algorithm === undefined) return digestNamed("sha256");
  validateString(algorithm, "algorithm");
  const digest = digestNamed(algorithm);
  if (key.type === "ed25519")
    throw openSslError("ERR_OSSL_INVALID_DIGEST", "1C80007A", "Provider routines", "invalid digest");
  return digest;
}

export function sign(algorithm: unknown, data: unknown, input: unknown, callback?: Callback<Buffer>): Buffer | void {
  const bytes = bytesOf(data, "data");
  if (!input) throw keyRequired();
  const key = keyOf(input, true);
  const scheme = schemeOf(digestFor(key, algorithm), input);
  if (callback === undefined) return asBuffer(signData(key, bytes, scheme));
  const copy = new Uint8Array(bytes);
  later(callback, () => asBuffer(signData(key, copy, scheme)));
}

export function verify(
  algorithm: unknown,
  data: unknown,
  input: unknown,
  signature: unknown,
  callback?: Callback<boolean>,
): boolean | void {
  const bytes = bytesOf(data, "data");
  if (!ArrayBuffer.isView(signature))
    throw invalidArgType("signature", ["Buffer", "TypedArray", "DataView"], signature);
  const key = keyOf(input, false);
  const isValid = verifyData(key, bytes, schemeOf(digestFor(key, algorithm), input), viewBytes(signature));
  return callback === undefined ? isValid : later(callback, () => isValid);
}
