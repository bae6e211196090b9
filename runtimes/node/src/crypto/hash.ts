// createHash, createHmac and hash.

import { Buffer } from "node:buffer";
import type { TransformCallback, TransformOptions } from "node:stream";
import { codedError, invalidArgType, invalidArgValue, validateString, validateUint32 } from "../errors";
import { digest as native } from "../native/digest";
import { refuse } from "../refusals";
import { dataOf, encoded, NO_BYTES, openSslError } from "./arguments";
import { digestNamed, digestOf, findDigest, finish, type Digest } from "./digests";
import { secretOf } from "./keys/object";
import { LazyTransform } from "./lazy-transform";

type HashOptions = TransformOptions & { outputLength?: number };

const finalized = () => codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");

function outputLengthOf({ length, longest }: Digest, asked: number | undefined): number {
  if (asked === undefined || asked === length) return length;
  validateUint32(asked, "options.outputLength");
  if (!longest)
    throw openSslError(
      "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH",
      "030000B2",
      "digital envelope routines",
      "not XOF or invalid length",
    );
  if (asked > longest)
    throw refuse(`more than ${longest} bytes from this SHAKE digest`, "use the package @noble/hashes");
  return asked;
}

export class Hash extends LazyTransform {
  readonly #digest: Digest;
  readonly #state: Uint8Array;
  readonly #length: number;
  #isFinal = false;

  constructor(algorithm: string | Hash, options?: HashOptions) {
    super(options);
    if (algorithm instanceof Hash) {
      this.#digest = algorithm.#digest;
      this.#state = algorithm.#state.slice();
    } else {
      validateString(algorithm, "algorithm");
      const digest = findDigest(algorithm);
      if (!digest) throw new Error("Digest method not supported");
      this.#digest = digest;
      this.#state = native.start(digest.id);
    }
    this.#length = outputLengthOf(this.#digest, options?.outputLength);
  }

  copy(options?: HashOptions): Hash {
    if (this.#isFinal) throw finalized();
    return new Hash(this, options);
  }

  update(data: unknown, encoding?: string): this {
    if (this.#isFinal) throw finalized();
    native.update(this.#state, dataOf(data, encoding));
    return this;
  }

  /** It may be called once, also after the stream has ended. */
  digest(encoding?: string): Buffer | string {
    if (this.#isFinal) throw finalized();
    this.#isFinal = true;
    return encoded(finish(this.#state.slice(), this.#length), encoding);
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    native.update(this.#state, dataOf(chunk, encoding));
    callback();
  }

  override _flush(callback: TransformCallback): void {
    callback(null, finish(this.#state.slice(), this.#length));
  }
}

export class Hmac extends LazyTransform {
  readonly #state: Uint8Array;
  readonly #length: number;
  #isFinal = false;

  constructor(algorithm: string, key: unknown, options?: TransformOptions) {
    super(options);
    validateString(algorithm, "hmac");
    const secret = secretOf(key, options?.encoding);
    const { id, length } = digestNamed(algorithm);
    this.#state = native.startHmac(id, secret);
    this.#length = length;
  }

  update(data: unknown, encoding?: string): this {
    if (this.#isFinal) throw finalized();
    native.update(this.#state, dataOf(data, encoding));
    return this;
  }

  /** A second call gives nothing, as in Node. */
  digest(encoding?: string): Buffer | string {
    const result = this.#isFinal ? NO_BYTES : finish(this.#state, this.#length);
    this.#isFinal = true;
    return encoded(result, encoding);
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    this.update(chunk, encoding);
    callback();
  }

  override _flush(callback: TransformCallback): void {
    callback(null, this.digest());
  }
}

export function hash(algorithm: string, input: unknown, encoding = "hex"): Buffer | string {
  validateString(algorithm, "algorithm");
  if (typeof input !== "string" && !ArrayBuffer.isView(input))
    throw invalidArgType("input", ["Buffer", "TypedArray", "DataView", "string"], input);
  validateString(encoding, "outputEncoding");
  if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw invalidArgValue("outputEncoding", encoding);
  const digest = findDigest(algorithm);
  if (!digest) throw new Error(`Digest method ${algorithm} is not supported`);
  return encoded(digestOf(digest, dataOf(input)), encoding);
}
