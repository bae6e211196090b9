// The Brotli format.

import { codedError, invalidArgType } from "../errors";
import { brotli, type BrotliStream } from "../native/brotli";
import { codecError, type Codec, type Format, type Options } from "./codec";
import { constants } from "./constants";

const { BROTLI_OPERATION_FINISH, BROTLI_DECODER_NEEDS_MORE_INPUT, Z_BUF_ERROR } = constants;

function parametersOf(options: Options | undefined): [key: number, value: number][] {
  return Object.entries(options?.params ?? {}).map(([name, value]) => {
    const key = Number(name);
    if (!(key >= 0 && key <= constants.BROTLI_PARAM_NDIRECT))
      throw codedError(RangeError, "ERR_BROTLI_INVALID_PARAM", `${name} is not a valid Brotli parameter`);
    if (typeof value !== "number" && typeof value !== "boolean")
      throw invalidArgType("options.params[key]", "number", value);
    return [key, Number(value)];
  });
}

function decodingError(status: number): Error {
  const [name] = Object.entries(constants).find(
    ([name, value]) => value === status && name.startsWith("BROTLI_DECODER_ERROR"),
  )!;
  return codecError("Decompression failed", status, name.replace("BROTLI_DECODER", "ERR_"));
}

class BrotliCodec implements Codec {
  readonly #encodes: boolean;
  readonly #parameters: [key: number, value: number][];
  #stream: BrotliStream;

  constructor(encodes: boolean, options: Options | undefined) {
    this.#encodes = encodes;
    this.#parameters = parametersOf(options);
    this.#stream = this.#open();
  }

  run(operation: number, input: Uint8Array, output: Uint8Array, left: Uint32Array): void {
    const status = brotli.run(this.#stream, operation, input, output, left);
    if (status < 0)
      throw this.#encodes
        ? codecError("Compression failed", -1, "ERR_BROTLI_COMPRESSION_FAILED")
        : decodingError(status);
    if (operation === BROTLI_OPERATION_FINISH && status === BROTLI_DECODER_NEEDS_MORE_INPUT)
      throw codecError("unexpected end of file", Z_BUF_ERROR, "Z_BUF_ERROR");
  }

  reset(): void {
    this.close();
    this.#stream = this.#open();
  }

  close(): void {
    brotli.close(this.#stream);
  }

  #open(): BrotliStream {
    const stream = brotli.open(this.#encodes);
    if (this.#parameters.every(([key, value]) => brotli.setParameter(stream, key, value))) return stream;
    throw codedError(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
  }
}

const flushes = {
  none: constants.BROTLI_OPERATION_PROCESS,
  full: constants.BROTLI_OPERATION_FLUSH,
  finish: BROTLI_OPERATION_FINISH,
  highest: constants.BROTLI_OPERATION_EMIT_METADATA,
};
const format = (encodes: boolean): Format => ({ flushes, open: (options) => new BrotliCodec(encodes, options) });

export const brotliFormats = { BrotliCompress: format(true), BrotliDecompress: format(false) };
