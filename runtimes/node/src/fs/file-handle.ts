import { Buffer } from "node:buffer";
import EventEmitter from "node:events";
import { abortError, invalidState, validateBoolean } from "../errors";
import { type Options, toOptions } from "./arguments";
import { callbacks } from "./callbacks";
import { closeSync, openSync, setOwner } from "./descriptors";
import { fromCallback, promised } from "./later";
import * as metadata from "./metadata";
import { writeSync, writevSync } from "./transfer";
import { CHUNK_BYTES } from "./whole-files";

const CLOSED = -1;

const streams = () => require("./streams") as typeof import("./streams");

export class FileHandle extends EventEmitter {
  #descriptor: number;
  #closing: Promise<void> | undefined;
  #hasWebStream = false;

  constructor(descriptor: number) {
    super();
    this.#descriptor = descriptor;
    setOwner(descriptor, this);
  }

  get fd(): number {
    return this.#descriptor;
  }

  // Bound, as in Node, where `promise.finally(handle.close)` works.
  close = (): Promise<void> => {
    if (this.#closing) return this.#closing;
    this.#closing = promised(() => closeSync(this.#descriptor));
    this.#descriptor = CLOSED;
    this.emit("close");
    return this.#closing;
  };

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async read(buffer?: unknown, ...range: unknown[]) {
    const args = [this.#open("read"), buffer, ...range];
    return new Promise<{ bytesRead: number; buffer: Uint8Array }>((resolve, reject) => {
      callbacks.read(...args, (error: Error | null, bytesRead: number, filled: Uint8Array) =>
        error ? reject(error) : resolve(record({ bytesRead, buffer: filled })),
      );
    });
  }

  async readv(buffers: unknown, position?: unknown) {
    const bytesRead = await fromCallback((done) => callbacks.readv(this.#open("readv"), buffers, position, done));
    return record({ bytesRead, buffers });
  }

  write(buffer: unknown, ...range: unknown[]) {
    return this.#call("write", (descriptor) =>
      record({ bytesWritten: writeSync(descriptor, buffer, ...range), buffer }),
    );
  }

  writev(buffers: unknown, position?: unknown) {
    return this.#call("writev", (descriptor) =>
      record({ bytesWritten: writevSync(descriptor, buffers, position), buffers }),
    );
  }

  readFile(options?: unknown): Promise<string | Buffer> {
    return fromCallback((done) => callbacks.readFile(this.#open("readFile"), options, done));
  }

  async writeFile(data: unknown, options?: unknown): Promise<void> {
    return store(this.#open("writeFile"), data, toOptions(options));
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return this.writeFile(data, options);
  }

  stat(options?: { bigint?: boolean }) {
    return this.#call("fstat", (descriptor) => metadata.fstatSync(descriptor, options));
  }

  chmod(mode: unknown): Promise<void> {
    return this.#call("fchmod", (descriptor) => metadata.fchmodSync(descriptor, mode));
  }

  chown(user: unknown, group: unknown): Promise<void> {
    return this.#call("fchown", (descriptor) => metadata.fchownSync(descriptor, user, group));
  }

  utimes(accessed: unknown, modified: unknown): Promise<void> {
    return this.#call("futimes", (descriptor) => metadata.futimesSync(descriptor, accessed, modified));
  }

  truncate(length?: unknown): Promise<void> {
    return this.#call("ftruncate", (descriptor) => metadata.ftruncateSync(descriptor, length));
  }

  sync(): Promise<void> {
    return this.#call("fsync", metadata.fsyncSync);
  }

  datasync(): Promise<void> {
    return this.#call("fdatasync", metadata.fdatasyncSync);
  }

  createReadStream(options?: object) {
    return streams().createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object) {
    return streams().createWriteStream(undefined, { ...options, fd: this });
  }

  readLines(options?: object) {
    const { createInterface } = require("node:readline") as typeof import("node:readline");
    return createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream({ autoClose = false } = {}): ReadableStream<Uint8Array> {
    if (this.#closing) throw invalidState("The FileHandle is closed");
    if (this.#hasWebStream) throw invalidState("The FileHandle is locked");
    this.#hasWebStream = true;
    const end = () => (autoClose ? this.close() : undefined);
    const pull = async (controller: ReadableByteStreamController) => {
      const bytes = new Uint8Array(CHUNK_BYTES);
      const { bytesRead } = await this.read(bytes);
      if (bytesRead > 0) return controller.enqueue(bytes.subarray(0, bytesRead));
      await end();
      controller.close();
      controller.byobRequest?.respond(0);
    };
    return new ReadableStream({ type: "bytes", pull, cancel: end });
  }

  #open(syscall: string): number {
    if (this.#closing) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    return this.#descriptor;
  }

  #call<T>(syscall: string, work: (descriptor: number) => T): Promise<T> {
    return promised(() => work(this.#open(syscall)));
  }
}

function record<T extends object>(fields: T): T {
  return Object.setPrototypeOf(fields, null) as T;
}

function isInPieces(data: unknown): data is AsyncIterable<unknown> {
  if (typeof data !== "object" || data === null || ArrayBuffer.isView(data)) return false;
  return Symbol.asyncIterator in data || Symbol.iterator in data;
}

async function store(descriptor: number, data: unknown, options: Options): Promise<void> {
  if (!isInPieces(data)) return fromCallback((done) => callbacks.writeFile(descriptor, data, options, done));
  validateBoolean(options.flush ?? false, "options.flush");
  for await (const piece of data) {
    if (options.signal?.aborted) throw abortError(options.signal);
    const bytes = ArrayBuffer.isView(piece) ? piece : Buffer.from(piece as string, options.encoding as BufferEncoding);
    await promised(() => writeSync(descriptor, bytes));
  }
  if (options.flush) metadata.fsyncSync(descriptor);
}

/** `writeFile` and `appendFile` of fs/promises, which also take a handle, and data in pieces. */
export async function storeFile(target: unknown, data: unknown, options: unknown, usualFlag: string): Promise<void> {
  if (target instanceof FileHandle) return target.writeFile(data, options);
  const chosen = { ...toOptions(options) };
  chosen.flag ||= usualFlag;
  if (!isInPieces(data)) return fromCallback((done) => callbacks.writeFile(target, data, chosen, done));
  if (chosen.signal?.aborted) throw abortError(chosen.signal);
  const descriptor = openSync(target, chosen.flag, chosen.mode);
  await store(descriptor, data, chosen).finally(() => closeSync(descriptor));
}
