// CompressionStream and DecompressionStream.

import type { Transformer } from "node:stream/web";
import { isBinary, viewBytes } from "../bytes";
import { codedError, invalidArgType } from "../errors";
import type { Format } from "./codec";
import { constants } from "./constants";
import { deflateFormats } from "./deflate";

type Formats = Record<string, Format>;

const COMPRESSORS: Formats = {
  deflate: deflateFormats.Deflate,
  "deflate-raw": deflateFormats.DeflateRaw,
  gzip: deflateFormats.Gzip,
};
const DECOMPRESSORS: Formats = {
  deflate: deflateFormats.Inflate,
  "deflate-raw": deflateFormats.InflateRaw,
  gzip: deflateFormats.Gunzip,
};

function transformStream(className: string, formats: Formats, name: string): TransformStream<unknown, Uint8Array> {
  if (!Object.hasOwn(formats, name)) {
    throw codedError(
      TypeError,
      "ERR_INVALID_ARG_VALUE",
      `Failed to construct '${className}': 1st argument value '${name}' is not a valid enum value of type CompressionFormat.`,
    );
  }
  const { open, flushes } = formats[name]!;
  const codec = open(undefined);
  const left = new Uint32Array(2);
  const output = new Uint8Array(constants.Z_DEFAULT_CHUNK);

  function convert(input: Uint8Array, flush: number, controller: TransformStreamDefaultController<Uint8Array>): void {
    do {
      try {
        codec.run(flush, input, output, left);
      } catch (cause) {
        codec.close();
        throw Object.assign(new TypeError(undefined, { cause }), { code: (cause as { code: string }).code });
      }
      if (left[0]! < output.length) controller.enqueue(output.slice(0, output.length - left[0]!));
      input = input.subarray(input.length - left[1]!);
    } while (left[0] === 0);
  }

  const transformer: Transformer<unknown, Uint8Array> = {
    transform(chunk, controller) {
      if (typeof chunk === "string") chunk = new TextEncoder().encode(chunk);
      if (!isBinary(chunk)) throw invalidArgType("chunk", ["string", "Buffer", "TypedArray", "DataView"], chunk);
      convert(viewBytes(chunk), flushes.none, controller);
    },
    flush(controller) {
      convert(new Uint8Array(0), flushes.finish, controller);
      codec.close();
    },
  };
  // Node has room here too, so that a program can await `write()` before it reads.
  return new TransformStream(
    transformer,
    undefined,
    new ByteLengthQueuingStrategy({ highWaterMark: 4 * output.length }),
  );
}

abstract class ConvertingStream {
  readonly #stream: TransformStream<unknown, Uint8Array>;

  constructor(className: string, formats: Formats, format: unknown) {
    this.#stream = transformStream(className, formats, String(format));
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#stream.readable;
  }

  get writable(): WritableStream<unknown> {
    return this.#stream.writable;
  }
}

export class CompressionStream extends ConvertingStream {
  constructor(format: unknown) {
    super("CompressionStream", COMPRESSORS, format);
  }

  get [Symbol.toStringTag](): string {
    return "CompressionStream";
  }
}

export class DecompressionStream extends ConvertingStream {
  constructor(format: unknown) {
    super("DecompressionStream", DECOMPRESSORS, format);
  }

  get [Symbol.toStringTag](): string {
    return "DecompressionStream";
  }
}
