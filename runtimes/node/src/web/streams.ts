// The web's streams, from web-streams-polyfill, with what Node adds to them.

import * as polyfill from "web-streams-polyfill";

import { invalidState } from "../errors";
import { defineInterface } from "./interfaces";

/** The polyfill's own fields. */
interface Inner {
  _state: string;
  _storedError: unknown;
  _disturbed?: boolean;
  _readableStreamController?: { error(reason: unknown): void };
  _writableStreamController?: { error(reason: unknown): void };
}

const closings = new WeakMap<Inner, { promise: Promise<void> }>();

/** The polyfill tells only a reader or a writer of the end, so this watches the state itself. */
function watchClosing(stream: Inner): { promise: Promise<void> } {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let state = stream._state;
  function set(next: string): void {
    state = next;
    if (state === "closed") resolve();
    // The error is stored after the state.
    else if (state === "errored") queueMicrotask(() => reject(stream._storedError));
  }
  Object.defineProperty(stream, "_state", { get: () => state, set });
  set(state);
  promise.catch(() => {});
  closings.set(stream, { promise });
  return { promise };
}

/** What `finished`, `isDisturbed`, `addAbortSignal` and the like ask of a stream. */
const HOOKS: Record<string, (stream: Inner) => unknown> = {
  "stream.disturbed": (stream) => stream._disturbed,
  "stream.errored": (stream) => stream._state === "errored",
  "stream.readable": (stream) => stream._state === "readable",
  "stream.writable": (stream) => stream._state === "writable",
  "webstream.isClosedPromise": (stream) => closings.get(stream) ?? watchClosing(stream),
  "webstream.controllerErrorFunction": (stream) => (reason: unknown) =>
    (stream._readableStreamController ?? stream._writableStreamController)?.error(reason),
};

for (const { prototype } of [polyfill.ReadableStream, polyfill.WritableStream]) {
  for (const [name, hook] of Object.entries(HOOKS)) {
    Object.defineProperty(prototype, Symbol.for(`nodejs.${name}`), {
      get(this: Inner) {
        return hook(this);
      },
    });
  }
}

type Method = (this: { locked: boolean }, ...args: unknown[]) => unknown;

function wrap({ prototype }: { prototype: object }, names: string[], around: (method: Method) => Method): void {
  for (const name of names) Reflect.set(prototype, name, around(Reflect.get(prototype, name)));
}

// Programs look for Node's code and words in the errors that they expect in ordinary use.

function unlessLocked(subject: string, fail: (error: Error) => unknown): (method: Method) => Method {
  return (method) =>
    function (...args) {
      return this.locked ? fail(invalidState(`${subject} is locked`, TypeError)) : method.apply(this, args);
    };
}

function unlessClosed(method: Method): Method {
  return function (...args) {
    try {
      return method.apply(this, args);
    } catch (error) {
      const isClosed = error instanceof TypeError && error.message.includes("not in a state");
      throw isClosed ? invalidState("Controller is already closed", TypeError) : error;
    }
  };
}

const rejecting = (error: Error) => Promise.reject(error);
const throwing = (error: Error) => {
  throw error;
};

wrap(polyfill.ReadableStream, ["getReader", "tee", "values"], unlessLocked("ReadableStream", throwing));
wrap(polyfill.ReadableStream, ["cancel"], unlessLocked("ReadableStream", rejecting));
wrap(polyfill.ReadableStream, ["pipeThrough"], unlessLocked("The ReadableStream", throwing));
wrap(polyfill.ReadableStream, ["pipeTo"], unlessLocked("The ReadableStream", rejecting));
wrap(polyfill.WritableStream, ["getWriter"], unlessLocked("WritableStream", throwing));
wrap(polyfill.WritableStream, ["abort", "close"], unlessLocked("WritableStream", rejecting));
wrap(polyfill.ReadableStreamDefaultController, ["enqueue", "close"], unlessClosed);
Reflect.set(polyfill.ReadableStream.prototype, Symbol.asyncIterator, polyfill.ReadableStream.prototype.values);

// The polyfill is minified.
for (const [name, type] of Object.entries(polyfill))
  if (typeof type === "function") defineInterface(type, name, name.endsWith("ableStream") ? ["locked"] : undefined);

export const {
  ReadableStream,
  ReadableStreamDefaultReader,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableByteStreamController,
  ReadableStreamDefaultController,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultWriter,
  WritableStreamDefaultController,
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
} = polyfill;
export type ReadableStream<Chunk = unknown> = polyfill.ReadableStream<Chunk>;
export type WritableStream<Chunk = unknown> = polyfill.WritableStream<Chunk>;
