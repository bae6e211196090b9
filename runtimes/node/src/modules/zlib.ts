import { Buffer } from "node:buffer";
import { viewBytes } from "../bytes";
import { invalidArgType, validateFunction, validateUint32 } from "../errors";
import { defer } from "../loop";
import { zlib as native } from "../native/zlib";
import { brotliFormats } from "../zlib/brotli";
import { settingsOf, type Format, type Options } from "../zlib/codec";
import { codes, constants } from "../zlib/constants";
import { deflateFormats } from "../zlib/deflate";
import { streamClass } from "../zlib/stream";
import { convertWhole, inputBytes } from "../zlib/whole";

type Callback = (error: unknown, result?: unknown) => void;

function crc32(data: unknown, value: unknown = 0): number {
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw invalidArgType("data", ["Buffer", "TypedArray", "DataView", "string"], data);
  validateUint32(value, "value");
  return native.crc32(typeof data === "string" ? Buffer.from(data) : viewBytes(data), value);
}

/** For the name Gzip: `Gzip`, `createGzip`, `gzip` and `gzipSync`. */
function exportsOf(name: string, format: Format): object {
  const Stream = streamClass(name, format);

  /** Checks the arguments at once, and gives the work. */
  function prepare(input: unknown, options: Options | undefined): () => unknown {
    const settings = settingsOf(format, options);
    const bytes = inputBytes(input);
    if (options?.info) {
      const engine = new Stream(options);
      return () => ({ buffer: engine._processChunk(bytes, settings.finishFlush), engine });
    }
    const codec = format.open(options);
    return () => {
      try {
        return convertWhole(codec, settings, settings.finishFlush, bytes).output;
      } finally {
        codec.close();
      }
    };
  }

  function convert(input: unknown, options?: Options | Callback, callback?: Callback): void {
    if (typeof options === "function") return convert(input, undefined, options);
    validateFunction(callback, "callback");
    const work = prepare(input, options);
    defer(() => {
      let result;
      try {
        result = work();
      } catch (error) {
        return callback(error);
      }
      callback(null, result);
    });
  }

  const verb = name[0]!.toLowerCase() + name.slice(1);
  return {
    [name]: Stream,
    [`create${name}`]: (options?: Options) => new Stream(options),
    [verb]: convert,
    [`${verb}Sync`]: (input: unknown, options?: Options) => prepare(input, options)(),
  };
}

const zlib = { crc32, constants, codes };
for (const [name, format] of Object.entries({ ...deflateFormats, ...brotliFormats }))
  Object.assign(zlib, exportsOf(name, format));
// Older code reads zlib's constants from the module itself.
for (const [name, value] of Object.entries(constants))
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value });

export default zlib;
