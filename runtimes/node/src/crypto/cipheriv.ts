// createCipheriv, createDecipheriv and getCipherInfo.

import { Buffer } from "node:buffer";
import type { TransformCallback, TransformOptions } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import {
  codedError,
  invalidArgType,
  invalidArgValue,
  plainCodedError,
  unknownEncoding,
  validateString,
} from "../errors";
import { digest } from "../native/digest";
import { asBuffer, bytesOf, dataOf, NO_BYTES } from "./arguments";
import { algorithmNamed, findAlgorithm, fitsIv, hasTag, Operation, type Algorithm } from "./ciphers";
import { secretOf } from "./keys/object";
import { LazyTransform } from "./lazy-transform";

const FULL_TAG = 16;
const GCM_TAG_LENGTHS = [4, 8, 12, 13, 14, 15, 16];

export type CipherOptions = TransformOptions & { authTagLength?: number };

const invalidState = (operation: string) =>
  codedError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);
const invalidTag = (length: number) =>
  plainCodedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);
const fitsTag = ({ mode }: Algorithm, length: number) =>
  mode === "gcm" ? GCM_TAG_LENGTHS.includes(length) : length > 0 && length <= FULL_TAG;

class CipherBase extends LazyTransform {
  readonly #algorithm: Algorithm;
  readonly #encrypts: boolean;
  readonly #tagLength: number | undefined;
  /** Until `final()`. */
  #operation: Operation | undefined;
  #tag: Uint8Array | undefined;
  #decoder: StringDecoder | undefined;

  constructor(encrypts: boolean, name: string, key: unknown, iv: unknown, options?: CipherOptions) {
    super(options);
    validateString(name, "cipher");
    const secret = secretOf(key, options?.encoding);
    const ivBytes = iv === null ? NO_BYTES : bytesOf(iv, "iv");
    const tagLength = options?.authTagLength ?? undefined;
    if (tagLength !== undefined && tagLength >>> 0 !== tagLength)
      throw invalidArgValue("options.authTagLength", tagLength);
    this.#algorithm = algorithmNamed(name);
    this.#operation = new Operation(this.#algorithm, encrypts, secret, ivBytes);
    if (tagLength !== undefined && hasTag(this.#algorithm) && !fitsTag(this.#algorithm, tagLength))
      throw invalidTag(tagLength);
    this.#encrypts = encrypts;
    this.#tagLength = tagLength ?? (this.#algorithm.mode === "gcm" ? undefined : FULL_TAG);
  }

  update(data: unknown, inputEncoding?: string, outputEncoding?: string): Buffer | string {
    const input = dataOf(data, inputEncoding);
    if (!this.#operation) throw new Error("Trying to add data in unsupported state");
    const output = this.#operation.update(input);
    return this.#decoderFor(outputEncoding)?.write(output) ?? output;
  }

  final(outputEncoding?: string): Buffer | string {
    const operation = this.#operation;
    if (!operation) throw plainCodedError(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#operation = undefined;
    const output = hasTag(this.#algorithm) ? this.#finishTag(operation) : asBuffer(operation.finish());
    return this.#decoderFor(outputEncoding)?.end(output) ?? output;
  }

  setAutoPadding(pads?: unknown): this {
    if (!this.#operation?.setPadding(Boolean(pads))) throw invalidState("setAutoPadding");
    return this;
  }

  setAAD(data: unknown, options?: { encoding?: string }): this {
    const bytes = bytesOf(data, "aadbuf", options?.encoding);
    if (!hasTag(this.#algorithm) || !this.#operation?.authenticate(bytes)) throw invalidState("setAAD");
    return this;
  }

  getAuthTag(): Buffer {
    if (!this.#encrypts || !this.#tag) throw invalidState("getAuthTag");
    return asBuffer(this.#tag.slice());
  }

  setAuthTag(tag: unknown, encoding?: string): this {
    const bytes = bytesOf(tag, "buffer", encoding);
    if (this.#encrypts || !hasTag(this.#algorithm) || !this.#operation || this.#tag) throw invalidState("setAuthTag");
    if (!fitsTag(this.#algorithm, bytes.length) || bytes.length !== (this.#tagLength ?? bytes.length))
      throw invalidTag(bytes.length);
    this.#tag = new Uint8Array(bytes);
    return this;
  }

  override _transform(chunk: unknown, encoding: string, callback: TransformCallback): void {
    callback(null, this.update(chunk, encoding));
  }

  override _flush(callback: TransformCallback): void {
    try {
      this.push(this.final());
    } catch (error) {
      return callback(error as Error);
    }
    callback();
  }

  #finishTag(operation: Operation): Buffer {
    if (this.#encrypts) this.#tag = operation.tag(this.#tagLength ?? FULL_TAG);
    else if (!this.#tag || !digest.equal(this.#tag, operation.tag(this.#tag.length)))
      throw new Error("Unsupported state or unable to authenticate data");
    return Buffer.alloc(0);
  }

  /** A character, or three bytes of Base64, can span two calls. */
  #decoderFor(encoding: string | undefined): StringDecoder | undefined {
    if (!encoding || encoding === "buffer") return undefined;
    if (!Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
    const asked = new StringDecoder(encoding);
    this.#decoder ??= asked;
    if (Reflect.get(asked, "encoding") === Reflect.get(this.#decoder, "encoding")) return this.#decoder;
    throw plainCodedError(Error, "ERR_INTERNAL_ASSERTION", "Cannot change encoding");
  }
}

export class Cipheriv extends CipherBase {
  constructor(name: string, key: unknown, iv: unknown, options?: CipherOptions) {
    super(true, name, key, iv, options);
  }
}

export class Decipheriv extends CipherBase {
  constructor(name: string, key: unknown, iv: unknown, options?: CipherOptions) {
    super(false, name, key, iv, options);
  }
}

export function getCipherInfo(name: unknown, options?: { keyLength?: number; ivLength?: number }): object | undefined {
  if (typeof name !== "string") throw invalidArgType("nameOrNid", "string", name);
  const algorithm = findAlgorithm(name);
  if (!algorithm) return undefined;
  const { keyLength = algorithm.keyLength, ivLength = algorithm.ivLength } = options ?? {};
  if (keyLength !== algorithm.keyLength || !fitsIv(algorithm, ivLength)) return undefined;
  const { mode, blockSize } = algorithm;
  return {
    mode,
    name: algorithm.name,
    ...(mode !== "stream" && { blockSize }),
    ...(ivLength > 0 && { ivLength }),
    keyLength,
  };
}
