// The deflate formats: raw, with zlib's wrapper, and with gzip's.

import { isBinary, viewBytes } from "../bytes";
import { invalidArgType, plainCodedError } from "../errors";
import { zlib, type ZStream } from "../native/zlib";
import { codecError, numberOption, type Codec, type Format, type Options } from "./codec";
import { codes, constants } from "./constants";

const { Z_OK, Z_STREAM_END, Z_NEED_DICT, Z_BUF_ERROR, Z_FINISH } = constants;
const GZIP_FIRST_BYTE = 0x1f;

/** "either" finds out from the data whether it has zlib's wrapper or gzip's. */
type Wrapper = "none" | "zlib" | "gzip" | "either";

function windowBitsOf(deflates: boolean, wrapper: Wrapper, asked: number | undefined): number {
  const { Z_MIN_WINDOWBITS, Z_MAX_WINDOWBITS } = constants;
  const isInHeader = !deflates && wrapper !== "none" && !asked;
  const min = Z_MIN_WINDOWBITS + Number(deflates && wrapper === "gzip");
  const bits = isInHeader ? 0 : numberOption(asked, "options.windowBits", min, Z_MAX_WINDOWBITS, Z_MAX_WINDOWBITS);
  // zlib takes the wrapper from this number too, and cannot deflate raw with a window of 8 bits.
  if (wrapper === "none") return -(deflates ? Math.max(bits, 9) : bits);
  return bits + { zlib: 0, gzip: 16, either: 32 }[wrapper];
}

function dictionaryOf(dictionary: unknown): Uint8Array | undefined {
  if (dictionary === undefined) return undefined;
  if (!isBinary(dictionary))
    throw invalidArgType("options.dictionary", ["Buffer", "TypedArray", "DataView", "ArrayBuffer"], dictionary);
  return dictionary.byteLength > 0 ? new Uint8Array(viewBytes(dictionary)) : undefined;
}

class DeflateCodec implements Codec {
  readonly #stream: ZStream;
  readonly #deflates: boolean;
  readonly #dictionary: Uint8Array | undefined;
  #wrapper: Wrapper;

  constructor(deflates: boolean, wrapper: Wrapper, options: Options | undefined) {
    const windowBits = windowBitsOf(deflates, wrapper, options?.windowBits);
    const level = numberOption(
      options?.level,
      "options.level",
      constants.Z_MIN_LEVEL,
      constants.Z_MAX_LEVEL,
      constants.Z_DEFAULT_LEVEL,
    );
    const memLevel = numberOption(
      options?.memLevel,
      "options.memLevel",
      constants.Z_MIN_MEMLEVEL,
      constants.Z_MAX_MEMLEVEL,
      constants.Z_DEFAULT_MEMLEVEL,
    );
    const strategy = numberOption(
      options?.strategy,
      "options.strategy",
      constants.Z_DEFAULT_STRATEGY,
      constants.Z_FIXED,
      constants.Z_DEFAULT_STRATEGY,
    );
    this.#dictionary = dictionaryOf(options?.dictionary);
    const stream = zlib.open(deflates, windowBits, level, memLevel, strategy);
    if (!stream) throw plainCodedError(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    this.#stream = stream;
    this.#deflates = deflates;
    this.#wrapper = wrapper;
    this.#offerDictionary();
  }

  run(flush: number, input: Uint8Array, output: Uint8Array, left: Uint32Array): void {
    if (this.#wrapper === "either" && input.length > 0) this.#wrapper = input[0] === GZIP_FIRST_BYTE ? "gzip" : "zlib";
    let status = zlib.run(this.#stream, flush, input, output, left);
    while (this.#resume(status, input[input.length - left[1]!])) {
      status = zlib.run(
        this.#stream,
        flush,
        input.subarray(input.length - left[1]!),
        output.subarray(output.length - left[0]!),
        left,
      );
    }
    if (status === Z_STREAM_END) return;
    if (status === Z_NEED_DICT) throw this.#error(status, this.#dictionary ? "Bad dictionary" : "Missing dictionary");
    if (status !== Z_OK && status !== Z_BUF_ERROR) throw this.#error(status, "zlib error");
    if (flush === Z_FINISH && left[0]! > 0) throw this.#error(Z_BUF_ERROR, "unexpected end of file");
  }

  setParams(level: number, strategy: number): void {
    if (this.#deflates) zlib.setParams(this.#stream, level, strategy);
  }

  reset(): void {
    zlib.reset(this.#stream);
    this.#offerDictionary();
  }

  close(): void {
    zlib.close(this.#stream);
  }

  /** Whether inflating can go on: it has got its dictionary, or another gzip member follows. Zeros are padding. */
  #resume(status: number, nextByte: number | undefined): boolean {
    if (this.#deflates) return false;
    if (status === Z_NEED_DICT)
      return this.#dictionary !== undefined && zlib.setDictionary(this.#stream, this.#dictionary) === Z_OK;
    return (
      status === Z_STREAM_END && this.#wrapper === "gzip" && Boolean(nextByte) && zlib.reset(this.#stream) === Z_OK
    );
  }

  /** Gzip has no dictionaries, and data with zlib's wrapper asks for its own. */
  #offerDictionary(): void {
    const isWanted = this.#wrapper === "none" || (this.#wrapper === "zlib" && this.#deflates);
    if (this.#dictionary && isWanted) zlib.setDictionary(this.#stream, this.#dictionary);
  }

  #error(status: number, fallback: string): Error {
    return codecError(zlib.message(this.#stream) ?? fallback, status, codes[status] as string);
  }
}

const flushes = {
  none: constants.Z_NO_FLUSH,
  full: constants.Z_FULL_FLUSH,
  finish: Z_FINISH,
  highest: constants.Z_BLOCK,
};
const format = (deflates: boolean, wrapper: Wrapper): Format => ({
  flushes,
  open: (options) => new DeflateCodec(deflates, wrapper, options),
});

export const deflateFormats = {
  Deflate: format(true, "zlib"),
  Inflate: format(false, "zlib"),
  Gzip: format(true, "gzip"),
  Gunzip: format(false, "gzip"),
  DeflateRaw: format(true, "none"),
  InflateRaw: format(false, "none"),
  Unzip: format(false, "either"),
};
