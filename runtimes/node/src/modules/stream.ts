// readable-stream is Node 18's `stream`. This file adds what came up to Node 22.

// The package looks for AbortController and Blob as it loads.
import "../globals/library";
import "../stream/package-errors";

import Stream from "readable-stream/lib/stream.js";

import { Bytes } from "../buffer/create";
import { AbortError } from "../errors";
import { duplexPair } from "../stream/pair";

const HIGH_WATER_MARK_BYTES = 64 * 1024;

type Adapters = typeof import("../stream/adapters");

function adapter(name: keyof Adapters) {
  return (stream: never, options: never) =>
    Reflect.apply((require("../stream/adapters") as Adapters)[name], undefined, [stream, options]);
}

const { Readable, Writable, Duplex } = Stream;

Stream.setDefaultHighWaterMark(false, HIGH_WATER_MARK_BYTES);
Object.assign(Readable, { fromWeb: adapter("readableFromWeb"), toWeb: adapter("readableToWeb") });
Object.assign(Writable, { fromWeb: adapter("writableFromWeb"), toWeb: adapter("writableToWeb") });
Object.assign(Duplex, { fromWeb: adapter("duplexFromWeb"), toWeb: adapter("duplexToWeb") });

// The package asks these two about every chunk that is no Buffer, so with them it takes any view.
Object.assign(Stream, {
  duplexPair,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: ArrayBuffer.isView,
  _uint8ArrayToBuffer: (view: ArrayBufferView) => new Bytes(view.buffer, view.byteOffset, view.byteLength),
});

/** Node 22 tells a write's callback of success with null, and the package with no argument. */
function tellingNull(method: (...args: never[]) => unknown) {
  const adapt = (arg: unknown) => (typeof arg === "function" ? (error: unknown = null) => arg(error) : arg);
  return function (this: unknown, chunk: unknown, encoding: unknown, done: unknown) {
    const first = method === end && typeof chunk === "function" ? adapt(chunk) : chunk;
    return Reflect.apply(method, this, [first, encoding && adapt(encoding), done && adapt(done)]);
  };
}

const { write, end, destroy } = Writable.prototype;
const writing = { write: tellingNull(write), end: tellingNull(end), destroy };
Object.assign(Duplex.prototype, writing);
Object.assign(Writable.prototype, writing, {
  [Symbol.asyncDispose](this: InstanceType<typeof Writable>) {
    if (!this.destroyed) this.destroy(this.writableFinished ? undefined : new AbortError());
    return new Promise((resolve, reject) =>
      Stream.finished(this, (error) => (error && error.name !== "AbortError" ? reject(error) : resolve(null))),
    );
  },
});

export default Stream;
