// The symmetric ciphers by their names, and one of them at work.

import { Buffer } from "node:buffer";
import { plainCodedError } from "../errors";
import { cipher as native } from "../native/cipher";
import { refuse } from "../refusals";
import { badDecrypt, openSslError } from "./arguments";

/** libtorsion's `mode_id_t`. */
const MODES = { stream: 0, ecb: 1, cbc: 2, ctr: 5, cfb: 6, ofb: 7, gcm: 8 };
const AES_BLOCK = 16;
const LONGEST_GCM_IV = 128;
const ONLY_IN_NODE = /^(aria|camellia|sm4|des|id-|chacha20$)|-(ccm|ocb|xts|cfb1|cfb8|wrap|wrap-pad|hmac-sha\d+)$/;

export interface Algorithm {
  name: string;
  /** libtorsion's `cipher_id_t`. */
  type: number;
  mode: keyof typeof MODES;
  /** 1 for one that needs no padding. */
  blockSize: number;
  ivLength: number;
  keyLength: number;
}

const algorithms = new Map<string, Algorithm>();

function add(algorithm: Algorithm, ...aliases: string[]): void {
  for (const name of [algorithm.name, ...aliases]) algorithms.set(name, algorithm);
}

for (const [type, bits] of [128, 192, 256].entries()) {
  const aes = (mode: Algorithm["mode"], blockSize: number, ivLength: number) => ({
    name: `aes-${bits}-${mode}`,
    type,
    mode,
    blockSize,
    ivLength,
    keyLength: bits / 8,
  });
  add(aes("ecb", AES_BLOCK, 0));
  add(aes("cbc", AES_BLOCK, AES_BLOCK), `aes${bits}`);
  add({ ...aes("gcm", 1, 12), name: `id-aes${bits}-gcm` }, `aes-${bits}-gcm`);
  for (const mode of ["ctr", "cfb", "ofb"] as const) add(aes(mode, 1, AES_BLOCK));
}
add({ name: "des-ede3", type: 16, mode: "ecb", blockSize: 8, ivLength: 0, keyLength: 24 }, "des-ede3-ecb");
add({ name: "des-ede3-cbc", type: 16, mode: "cbc", blockSize: 8, ivLength: 8, keyLength: 24 }, "des3");
add({ name: "chacha20-poly1305", type: -1, mode: "stream", blockSize: 1, ivLength: 12, keyLength: 32 });

export const getCiphers = () => [...algorithms.keys()].map((name) => name.replace(/^(id-.*)gcm/, "$1GCM")).sort();
export const findAlgorithm = (name: string) => algorithms.get(name.toLowerCase());
export const hasTag = ({ mode }: Algorithm) => mode === "gcm" || mode === "stream";

export function algorithmNamed(name: string): Algorithm {
  const algorithm = findAlgorithm(name);
  if (algorithm) return algorithm;
  if (ONLY_IN_NODE.test(name.toLowerCase()))
    throw refuse(`the cipher ${name}`, "use one that crypto.getCiphers() lists");
  throw plainCodedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
}

export function fitsIv({ mode, ivLength }: Algorithm, length: number): boolean {
  return mode === "gcm" ? length > 0 && length <= LONGEST_GCM_IV : length === ivLength;
}

export class Operation {
  readonly #state: Uint8Array;
  readonly #blockSize: number;
  #inputLength = 0;

  constructor(algorithm: Algorithm, encrypts: boolean, key: Uint8Array, iv: Uint8Array) {
    if (!fitsIv(algorithm, iv.length))
      throw plainCodedError(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
    if (key.length !== algorithm.keyLength)
      throw plainCodedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    this.#state = native.start(algorithm.type, MODES[algorithm.mode], encrypts, key, iv);
    this.#blockSize = algorithm.blockSize;
  }

  /** False if it is too late. */
  setPadding(pads: boolean): boolean {
    return this.#blockSize === 1 || native.setPadding(this.#state, pads);
  }

  /** False if it is too late. */
  authenticate(data: Uint8Array): boolean {
    if (this.#inputLength === 0) native.authenticate(this.#state, data);
    return this.#inputLength === 0;
  }

  update(input: Uint8Array): Buffer {
    const output = Buffer.alloc(input.length + (this.#blockSize > 1 ? 2 * this.#blockSize : 0));
    const made = native.update(this.#state, input, output);
    this.#inputLength += input.length;
    // Programs take a result's `buffer` for the result.
    return made === output.length ? output : Buffer.from(new Uint8Array(output.subarray(0, made)).buffer);
  }

  finish(): Uint8Array {
    const rest = native.finish(this.#state);
    if (rest) return rest;
    if (this.#inputLength > 0 && this.#inputLength % this.#blockSize === 0) throw badDecrypt();
    throw openSslError(
      "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH",
      "1C80006B",
      "Provider routines",
      "wrong final block length",
    );
  }

  /** In place of `finish`, for an algorithm that has a tag. */
  tag(length: number): Uint8Array {
    return native.tag(this.#state).slice(0, length);
  }
}

/** For an algorithm without a tag. */
export function convertAll(
  algorithm: Algorithm,
  encrypts: boolean,
  key: Uint8Array,
  iv: Uint8Array,
  input: Uint8Array,
): Buffer {
  const operation = new Operation(algorithm, encrypts, key, iv);
  return Buffer.concat([operation.update(input), operation.finish()]);
}
