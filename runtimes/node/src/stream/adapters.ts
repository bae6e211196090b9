// `toWeb` and `fromWeb` of Node's streams.

import { Buffer } from "node:buffer";
import { Duplex, type DuplexOptions, finished, Readable, Writable } from "node:stream";

import { AbortError, codedError, invalidArgType, validateObject } from "../errors";
import { nextTick } from "../loop/tasks";
import { ReadableStream, WritableStream } from "../web/streams";

type Done = (error?: Error | null) => void;

const ignore = () => {};

function asAbort(error: NodeJS.ErrnoException): Error {
  return error.code === "ERR_STREAM_PREMATURE_CLOSE" ? new AbortError(undefined, { cause: error }) : error;
}

/** Calls back outside the promise, so that what the callback throws is an uncaught exception as usual. */
function settle(promise: Promise<unknown>, done: Done, error?: Error | null): void {
  promise.then(
    () => nextTick(done, error),
    (reason) => nextTick(done, error ?? reason),
  );
}

export function readableToWeb(source: Readable, options?: { strategy?: QueuingStrategy }): ReadableStream {
  if (typeof Reflect.get(Object(source), "_readableState") !== "object")
    throw invalidArgType("streamReadable", "stream.Readable", source);
  if (source.destroyed || !source.readable) return new ReadableStream({ start: (controller) => controller.close() });
  const { readableObjectMode: isObjectMode, readableHighWaterMark: highWaterMark } = source;
  let isCancelled = false;
  return new ReadableStream(
    {
      start(controller) {
        source.pause().on("error", ignore);
        finished(source, { writable: false }, (error) => {
          if (error) controller.error(asAbort(error));
          else if (!isCancelled) controller.close();
        });
        source.on("data", (chunk) => {
          if (isCancelled) return;
          controller.enqueue(!isObjectMode && Buffer.isBuffer(chunk) ? new Uint8Array(chunk) : chunk);
          if ((controller.desiredSize ?? 0) <= 0) source.pause();
        });
      },
      pull: () => void source.resume(),
      cancel(reason) {
        isCancelled = true;
        source.destroy(reason ?? new AbortError());
      },
    },
    options?.strategy ?? { highWaterMark, size: (chunk) => (isObjectMode ? 1 : chunk.length) },
  );
}

export function writableToWeb(sink: Writable): WritableStream {
  if (typeof sink?.write !== "function" || typeof sink.on !== "function")
    throw invalidArgType("streamWritable", "stream.Writable", sink);
  if (sink.destroyed || sink.writable === false) {
    const closed = new WritableStream();
    void closed.close();
    return closed;
  }
  let waiting: PromiseWithResolvers<void> | undefined;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  let isClosing = false;
  return new WritableStream(
    {
      start(controller) {
        sink.on("drain", () => waiting?.resolve()).on("error", ignore);
        finished(sink, { readable: false }, (error) => {
          if (error) waiting?.reject(asAbort(error));
          else waiting?.resolve();
          if (error || !isClosing) controller.error(error ? asAbort(error) : new AbortError());
        });
      },
      write: (chunk) => (sink.write(chunk) ? undefined : wait()),
      close() {
        isClosing = true;
        if (sink.writableEnded) return undefined;
        sink.end();
        return wait();
      },
      abort: (reason) => void sink.destroy(reason ?? new AbortError()),
    },
    { highWaterMark: sink.writableHighWaterMark },
  );
}

interface Side {
  methods: DuplexOptions;
  /** Lets the Node stream learn of a failure between its calls. */
  watch(stream: Readable | Writable): void;
  stop(error: Error | null): Promise<unknown>;
}

function readingSide(source: unknown, name: string): Side {
  if (!(source instanceof ReadableStream)) throw invalidArgType(name, "ReadableStream", source);
  const reader = source.getReader();
  function read(this: Readable): void {
    reader.read().then(
      ({ done, value }) => this.push(done ? null : value),
      (error) => this.destroy(error ?? new AbortError()),
    );
  }
  return {
    methods: { read },
    watch: (stream) => reader.closed.catch((error) => stream.destroy(error ?? new AbortError())),
    stop: (error) => reader.cancel(error),
  };
}

function writingSide(sink: unknown, name: string): Side {
  if (!(sink instanceof WritableStream)) throw invalidArgType(name, "WritableStream", sink);
  const writer = sink.getWriter();
  let isClosing = false;
  function close(): Promise<void> {
    isClosing = true;
    return writer.close();
  }
  return {
    methods: {
      write: (chunk, _encoding, done) =>
        settle(
          writer.ready.then(() => writer.write(chunk)),
          done,
        ),
      final: (done) => settle(close(), done),
    },
    watch: (stream) =>
      writer.closed.then(
        () => isClosing || stream.destroy(codedError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close")),
        (error) => stream.destroy(error ?? new AbortError()),
      ),
    stop: async (error) => (error ? writer.abort(error) : isClosing || close()),
  };
}

function fromSides<Made extends Readable | Writable>(
  Type: new (options: never) => Made,
  sides: Side[],
  options: DuplexOptions,
): Made {
  validateObject(options, "options");
  const { highWaterMark, encoding, objectMode, decodeStrings, signal, allowHalfOpen = false } = options;
  const destroy = (error: Error | null, done: Done) =>
    settle(Promise.all(sides.map((side) => side.stop(error))), done, error);
  const settings = { highWaterMark, encoding, objectMode, decodeStrings, signal, allowHalfOpen, destroy };
  const stream = new Type(Object.assign(settings, ...sides.map((side) => side.methods)) as never);
  for (const side of sides) side.watch(stream);
  return stream;
}

export const readableFromWeb = (source: unknown, options = {}) =>
  fromSides(Readable, [readingSide(source, "readableStream")], options);
export const writableFromWeb = (sink: unknown, options = {}) =>
  fromSides(Writable, [writingSide(sink, "writableStream")], options);
export const duplexToWeb = (duplex: Duplex) => ({ writable: writableToWeb(duplex), readable: readableToWeb(duplex) });

export function duplexFromWeb(pair: { readable: unknown; writable: unknown }, options = {}): Duplex {
  validateObject(pair, "pair");
  return fromSides(
    Duplex,
    [readingSide(pair.readable, "pair.readable"), writingSide(pair.writable, "pair.writable")],
    options,
  );
}
