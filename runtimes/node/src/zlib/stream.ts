// zlib's streams. Members with an underscore have Node's names, as the packages minizlib, pngjs and ws use them.

import { Buffer } from "node:buffer";
import { finished, Transform, type TransformCallback } from "node:stream";
import { defer, nextTick } from "../loop";
import { numberOption, settingsOf, type Codec, type Format, type Options, type Settings } from "./codec";
import { constants } from "./constants";
import { convertWhole } from "./whole";

/** Data that inflates a great deal must leave room for timers and other calls. */
const CHUNKS_IN_A_TURN = 16;
const NOTHING = new Uint8Array(0);

/** The empty chunks that `flush()` writes, each with its kind of flush. */
const flushKinds = new WeakMap<Uint8Array, number>();

interface Handle {
  writeSync(
    flush: number,
    input: Uint8Array,
    inputStart: number,
    inputLength: number,
    output: Uint8Array,
    outputStart: number,
    outputLength: number,
  ): void;
  close(): void;
}

const state = Symbol("state");

export class ZlibStream extends Transform {
  declare [state]: { format: Format; codec: Codec; settings: Settings; resume?: () => void };
  declare bytesWritten: number;
  declare _handle: Handle | null;
  declare _hadError: boolean;
  declare _writeState: Uint32Array;
  declare _outBuffer: Buffer;
  declare _outOffset: number;
  declare _chunkSize: number;
  declare _finishFlushFlag: number;

  get _closed(): boolean {
    return !this._handle;
  }

  /** The old name of `bytesWritten`. */
  get bytesRead(): number {
    return this.bytesWritten;
  }

  reset(): void {
    openCodec(this).reset();
  }

  flush(kind?: number | (() => void), callback?: () => void): void {
    if (typeof kind === "function") return this.flush(undefined, kind);
    const { flushes } = this[state].format;
    const flush = numberOption(kind, "kind", 0, flushes.highest, flushes.full);
    if (this.writableFinished) {
      if (callback) nextTick(callback);
    } else if (this.writableEnded) {
      if (callback) this.once("end", callback);
    } else {
      const marker = Buffer.alloc(0);
      flushKinds.set(marker, flush);
      this.write(marker, callback);
    }
  }

  params(level: number, strategy: number, callback?: () => void): void {
    numberOption(level, "level", constants.Z_MIN_LEVEL, constants.Z_MAX_LEVEL, 0);
    numberOption(strategy, "strategy", constants.Z_DEFAULT_STRATEGY, constants.Z_FIXED, 0);
    this.flush(constants.Z_SYNC_FLUSH, () => {
      if (this.destroyed) return;
      openCodec(this).setParams?.(level, strategy);
      callback?.();
    });
  }

  close(callback?: () => void): void {
    if (callback) finished(this, callback);
    this.destroy();
  }

  override _destroy(error: Error | null, callback: (error: Error | null) => void): void {
    closeHandle(this);
    callback(error);
  }

  override _read(size: number): void {
    const { resume } = this[state];
    this[state].resume = undefined;
    if (resume) defer(resume);
    else super._read(size);
  }

  override _transform(chunk: Uint8Array, _encoding: string, callback: TransformCallback): void {
    const { settings } = this[state];
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    this._processChunk(chunk, isLast ? settings.finishFlush : (flushKinds.get(chunk) ?? settings.flush), callback);
  }

  /** As in Node, "finish" does not wait until the last output has been read. */
  override _final(callback: () => void): void {
    callback();
  }

  override _flush(callback: TransformCallback): void {
    this._transform(NOTHING, "", callback);
  }

  _processChunk(chunk: Uint8Array, flush: number, callback?: TransformCallback): Buffer | undefined {
    if (callback) return void defer(() => pump(this, chunk, flush, callback));
    try {
      const { output, used } = convertWhole(openCodec(this), this[state].settings, flush, chunk);
      this.bytesWritten = used;
      return output;
    } finally {
      closeHandle(this);
    }
  }
}

function openCodec(stream: ZlibStream): Codec {
  if (!stream._handle) throw Object.assign(new Error("zlib binding closed"), { code: "ERR_INTERNAL_ASSERTION" });
  return stream[state].codec;
}

function closeHandle(stream: ZlibStream): void {
  stream._handle?.close();
  stream._handle = null;
}

function run(stream: ZlibStream, flush: number, input: Uint8Array, output: Uint8Array): boolean {
  try {
    stream[state].codec.run(flush, input, output, stream._writeState);
    return true;
  } catch (error) {
    stream._hadError = true;
    stream.destroy(error as Error);
    return false;
  }
}

/** Pushes what `input` converts to, and waits whenever the reader is behind. */
function pump(stream: ZlibStream, input: Uint8Array, flush: number, done: TransformCallback): void {
  const left = stream._writeState;
  const resume = () => pump(stream, input, flush, done);
  for (let chunks = 0; chunks < CHUNKS_IN_A_TURN; chunks++) {
    if (stream.destroyed) return done();
    if (stream._outOffset === stream._outBuffer.length) {
      stream._outBuffer = Buffer.allocUnsafe(stream._chunkSize);
      stream._outOffset = 0;
    }
    const room = stream._outBuffer.subarray(stream._outOffset);
    if (!run(stream, flush, input, room)) return;
    const made = room.length - left[0]!;
    const used = input.length - left[1]!;
    stream._outOffset += made;
    stream.bytesWritten += used;
    input = input.subarray(used);
    const wantsMore = made === 0 || stream.push(room.subarray(0, made));
    if (made < room.length) {
      // Input that is left over follows the end of the compressed data.
      if (input.length > 0) stream.push(null);
      return done();
    }
    if (!wantsMore) {
      stream[state].resume = resume;
      return;
    }
  }
  defer(resume);
}

function initialize(stream: ZlibStream, format: Format, options: Options | undefined): void {
  const settings = settingsOf(format, options);
  const codec = format.open(options);
  const bytesOnly = { encoding: undefined, objectMode: false, writableObjectMode: false };
  (Transform as unknown as (options: object) => void).call(stream, { autoDestroy: true, ...options, ...bytesOnly });
  stream[state] = { format, codec, settings };
  stream.bytesWritten = 0;
  stream._hadError = false;
  stream._writeState = new Uint32Array(2);
  stream._outBuffer = Buffer.allocUnsafe(settings.chunkSize);
  stream._outOffset = 0;
  stream._chunkSize = settings.chunkSize;
  stream._finishFlushFlag = settings.finishFlush;
  stream._handle = {
    writeSync(flush, input, inputStart, inputLength, output, outputStart, outputLength) {
      run(
        stream,
        flush,
        input.subarray(inputStart, inputStart + inputLength),
        output.subarray(outputStart, outputStart + outputLength),
      );
    },
    close: () => codec.close(),
  };
}

export type StreamClass = new (options?: Options) => ZlibStream;

/** A function and no class: packages call it without `new`, and on objects of their own. */
export function streamClass(name: string, format: Format): StreamClass {
  function Stream(this: unknown, options?: Options): ZlibStream {
    const stream = (this instanceof Stream ? this : Object.create(Stream.prototype)) as ZlibStream;
    initialize(stream, format, options);
    return stream;
  }
  Object.setPrototypeOf(Stream.prototype, ZlibStream.prototype);
  Object.setPrototypeOf(Stream, ZlibStream);
  return Object.defineProperty(Stream, "name", { value: name }) as unknown as StreamClass;
}
