// ReadStream and WriteStream. They are functions that go through the public fs, because packages such as
// graceful-fs call them on objects of their own and replace what they use.

import { Buffer } from "node:buffer";
import fs from "node:fs";
import { finished, Readable, Writable } from "node:stream";
import { invalidArgType, outOfRange, validateBoolean, validateInt32, validateInteger } from "../errors";
import { type Options, toOptions, toPath } from "./arguments";
import { FileHandle } from "./file-handle";
import { CHUNK_BYTES } from "./whole-files";

type Done = (error?: Error | null) => void;
type Calls = Pick<typeof fs, "open" | "close" | "fsync" | "read" | "write">;

interface StreamOptions extends Options {
  fd?: unknown;
  fs?: Calls;
  flags?: string;
  start?: number;
  end?: number;
  autoClose?: boolean;
  highWaterMark?: number;
}

const STATE = Symbol("state");

interface FileFields {
  fd: number | null;
  path: string | Buffer;
  flags: string;
  mode: number | string;
  start: number | undefined;
  pos: number | undefined;
  autoClose: boolean;
  open?(): void;
  /** `idle` is set while a read or write is under way, during which the file must stay open. */
  [STATE]: { calls: Calls; flush: boolean; idle?: (() => void) | undefined };
}
type Reader = Readable & FileFields & { end: number; bytesRead: number };
type Writer = Writable & FileFields & { bytesWritten: number };

function adopt(stream: Reader | Writer, handle: FileHandle): void {
  const close = (_: number, done: Done) => void handle.close().then(() => done(), done);
  stream[STATE].calls = { ...fs, close: close as Calls["close"] };
  stream.fd = handle.fd;
  handle.once("close", () => stream.destroy());
}

/** Gives the options for the stream's base class. */
function setUp(stream: Reader | Writer, path: unknown, options: StreamOptions, flags: string): object {
  const { fd, start, flush = false, autoClose = true } = options;
  validateBoolean(flush, "options.flush");
  stream[STATE] = { calls: options.fs ?? fs, flush };
  if (fd === undefined || fd === null) {
    stream.fd = null;
    stream.path = path instanceof Uint8Array ? (path as Buffer) : toPath(path);
    stream.flags = options.flags ?? flags;
    stream.mode = options.mode ?? 0o666;
  } else if (fd instanceof FileHandle) {
    adopt(stream, fd);
  } else {
    if (typeof fd !== "number") throw invalidArgType("options.fd", ["number", "FileHandle"], fd);
    validateInt32(fd, "fd", 0);
    stream.fd = fd;
  }
  if (start !== undefined) validateInteger(start, "start", 0);
  stream.start = stream.pos = start;
  return { ...options, autoDestroy: autoClose };
}

/** An `open` that a package added tells of its end by an event. */
function awaitOwnOpen(stream: Reader | Writer, done: Done): void {
  const { emit } = stream;
  stream.emit = (event: string | symbol, ...args: unknown[]) => {
    if (event === "open" || event === "error") stream.emit = emit;
    if (event === "error") return (done(args[0] as Error), true);
    if (event === "open") done();
    return Reflect.apply(emit, stream, [event, ...args]) as boolean;
  };
  stream.open!();
}

const shared = {
  _construct(this: Reader | Writer, done: Done) {
    if (typeof this.fd === "number") return done();
    if (this.open) return awaitOwnOpen(this, done);
    this[STATE].calls.open(this.path, this.flags, this.mode, (error, descriptor) => {
      if (error) return done(error);
      this.fd = descriptor;
      done();
      this.emit("open", descriptor);
      this.emit("ready");
    });
  },

  _destroy(this: Reader | Writer, cause: Error | null, done: Done) {
    const state = this[STATE];
    const finish = () => {
      const descriptor = this.fd;
      if (!descriptor) return done(cause);
      this.fd = null;
      const close = (earlier?: Error | null) =>
        state.calls.close(descriptor, (error) => done(error ?? earlier ?? cause));
      if (state.flush) state.calls.fsync(descriptor, close);
      else close();
    };
    if (state.idle) state.idle = finish;
    else finish();
  },

  get pending(): boolean {
    return (this as unknown as FileFields).fd === null;
  },
};

/** Marks the start of a read or write, and gives its callback. */
function whileBusy(stream: Reader | Writer, then: (error: Error | null, count: number) => void) {
  const state = stream[STATE];
  state.idle = () => {};
  return (error: Error | null, count: number) => {
    const { idle } = state;
    state.idle = undefined;
    then(error, count);
    idle?.();
  };
}

export function ReadStream(this: Reader | undefined, path: unknown, options?: unknown): Reader {
  if (!(this instanceof ReadStream)) return createReadStream(path, options);
  const chosen = toOptions<StreamOptions>(options);
  const base = setUp(this, path, { ...chosen, highWaterMark: chosen.highWaterMark ?? CHUNK_BYTES }, "r");
  const { start = 0, end = Infinity } = chosen;
  if (end !== Infinity) validateInteger(end, "end", 0);
  if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
  this.end = end;
  this.bytesRead = 0;
  Reflect.apply(Readable, this, [base]);
  return this;
}

const reading = {
  _read(this: Reader, wanted: number) {
    const length = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    const bytes = Buffer.allocUnsafeSlow(length);
    const deliver = (error: Error | null, count: number) => {
      if (this.destroyed) return;
      if (error) return this.autoClose ? this.destroy(error) : this.emit("error", error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      this.push(count === 0 ? null : count === length ? bytes : Buffer.from(bytes.subarray(0, count)));
    };
    this[STATE].calls.read(this.fd!, bytes, 0, length, this.pos ?? null, whileBusy(this, deliver));
  },

  close(this: Reader, done?: Done) {
    if (typeof done === "function") finished(this, done);
    this.destroy();
  },
};

export function WriteStream(this: Writer | undefined, path: unknown, options?: unknown): Writer {
  if (!(this instanceof WriteStream)) return createWriteStream(path, options);
  const chosen = toOptions<StreamOptions>(options);
  const base = setUp(this, path, chosen, "w");
  this.bytesWritten = 0;
  Reflect.apply(Writable, this, [{ ...base, decodeStrings: true }]);
  if (chosen.encoding) this.setDefaultEncoding(chosen.encoding as BufferEncoding);
  return this;
}

const writing = {
  _write(this: Writer, bytes: Buffer, _encoding: string, done: Done) {
    const next = (error: Error | null, count: number) => {
      if (error) return done(error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesWritten += count;
      if (count < bytes.length && !this.destroyed) this._write(bytes.subarray(count), "binary", done);
      else done();
    };
    this[STATE].calls.write(this.fd!, bytes, 0, bytes.length, this.pos, whileBusy(this, next));
  },

  _writev(this: Writer, pieces: { chunk: Buffer }[], done: Done) {
    writing._write.call(this, Buffer.concat(pieces.map(({ chunk }) => chunk)), "binary", done);
  },

  close(this: Writer, done?: Done) {
    if (done && this.closed) return process.nextTick(done);
    if (done) this.on("close", done);
    if (!this.autoClose) this.on("finish", () => this.destroy());
    this.end();
  },

  destroySoon: Writable.prototype.end,
};

function derive(derived: { prototype: object }, base: { prototype: object }, state: string, own: object): void {
  type States = Record<string, { autoDestroy: boolean }>;
  Object.setPrototypeOf(derived, base);
  Object.setPrototypeOf(derived.prototype, base.prototype);
  Object.defineProperties(derived.prototype, {
    ...Object.getOwnPropertyDescriptors(shared),
    ...Object.getOwnPropertyDescriptors(own),
    autoClose: {
      get(this: States) {
        return this[state]!.autoDestroy;
      },
      set(this: States, value: boolean) {
        this[state]!.autoDestroy = value;
      },
    },
  });
}

derive(ReadStream, Readable, "_readableState", reading);
derive(WriteStream, Writable, "_writableState", writing);

export function createReadStream(path: unknown, options?: unknown): Reader {
  return Reflect.construct(ReadStream, [path, options]) as Reader;
}

export function createWriteStream(path: unknown, options?: unknown): Writer {
  return Reflect.construct(WriteStream, [path, options]) as Writer;
}
