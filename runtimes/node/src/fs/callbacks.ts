// The functions of fs that take a callback.

import { Buffer } from "node:buffer";
import { validateFunction, validateObject } from "../errors";
import { defer } from "../loop";
import { type Callback, takeCallback, toOptions } from "./arguments";
import { copySteps, runSteps } from "./copy";
import { closeSync, findFile } from "./descriptors";
import { complete } from "./later";
import { nativeRealpathSync } from "./links";
import { existsSync } from "./metadata";
import type { OpenFile } from "./open-file";
import { mapOperations, named, onDescriptors, onPaths, type Operation } from "./operations";
import { readSync, readvSync, writeSync, writevSync } from "./transfer";
import { appendFileSync, borrow, decode, readChunk, readToEnd, writeFileSync } from "./whole-files";

const DEFAULT_READ_BYTES = 16 * 1024;
const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

type Arguments = [unknown, unknown, ...unknown[]];

function withCallback(operation: Operation) {
  return (...args: unknown[]): void => {
    complete(takeCallback(args), () => {
      const result: unknown = Reflect.apply(operation, undefined, args);
      return result === undefined ? [] : [result];
    });
  };
}

/** Its callback gets a count and the buffer, and its promise an object with these names for them. */
function transferring(names: [string, string], start: (args: Arguments, callback: Callback) => void) {
  const transfer = (...args: unknown[]) => start(args as Arguments, takeCallback(args));
  const value = (...args: unknown[]) =>
    new Promise((resolve, reject) => {
      transfer(...args, (error: Error | null, count: number, buffer: unknown) =>
        error ? reject(error) : resolve({ [names[0]]: count, [names[1]]: buffer }),
      );
    });
  return Object.defineProperty(transfer, PROMISIFIED, { value });
}

function transfer(move: (...args: Arguments) => number, args: Arguments, callback: Callback): void {
  complete(
    (error, count = 0) => callback(error, count, args[1]),
    () => [move(...args)],
  );
}

function whenReadable(move: typeof readSync, args: Arguments, callback: Callback): void {
  const file = findFile(args[0]);
  if (!file?.whenReadable) return transfer(move, args, callback);
  file.whenReadable(() => {
    try {
      transfer(move, args, callback);
    } catch (error) {
      callback(error as Error);
    }
  });
}

function startRead(args: Arguments, callback: Callback): void {
  if (args.length <= 2 && !ArrayBuffer.isView(args[1])) {
    const options = args[1] ?? {};
    validateObject(options, "options");
    args = [args[0], (options as { buffer?: unknown }).buffer ?? Buffer.alloc(DEFAULT_READ_BYTES), options];
  }
  whenReadable(readSync, args, callback);
}

function readAsItComes(file: Required<OpenFile>, pieces: Buffer[], done: () => void): void {
  file.whenReadable(() => {
    const piece = readChunk(file);
    if (piece.length === 0) return done();
    pieces.push(Buffer.from(piece));
    readAsItComes(file, pieces, done);
  });
}

function readFile(source: unknown, ...rest: unknown[]): void {
  const callback = takeCallback(rest);
  const options = toOptions(rest[0]);
  let stream: Required<OpenFile> | undefined;
  const read = () => {
    const [file, release] = borrow(source, options, "r", "fstat");
    try {
      if (!file.whenReadable) return [readToEnd(file, options.encoding)];
      stream = file as Required<OpenFile>;
      return [];
    } finally {
      release();
    }
  };
  const deliver: Callback = (...outcome) => {
    if (outcome[0] || !stream) return callback(...outcome);
    const pieces: Buffer[] = [];
    readAsItComes(stream, pieces, () => callback(null, decode(Buffer.concat(pieces), options.encoding)));
  };
  complete(deliver, read, options.signal);
}

function storing(store: typeof writeFileSync) {
  return (target: unknown, data: unknown, ...rest: unknown[]): void => {
    const callback = takeCallback(rest);
    complete(callback, () => (store(target, data, rest[0]), []), toOptions(rest[0]).signal);
  };
}

function throwIfFailed(error: Error | null): void {
  if (error) throw error;
}

function close(descriptor: unknown, callback: unknown = throwIfFailed): void {
  validateFunction(callback, "cb");
  complete(callback as Callback, () => (closeSync(descriptor), []));
}

function exists(path: unknown, callback: unknown): void {
  validateFunction(callback, "cb");
  const isThere = existsSync(path);
  defer(() => (callback as (isThere: boolean) => void)(isThere));
}
Object.defineProperty(exists, PROMISIFIED, {
  value: (path: unknown) => new Promise((resolve) => exists(path, resolve)),
});

function cp(source: unknown, destination: unknown, ...rest: unknown[]): void {
  const callback = takeCallback(rest);
  runSteps(copySteps(source, destination, rest[0])).then(
    () => defer(() => callback(null)),
    (error: Error) => defer(() => callback(error)),
  );
}

export const callbacks = {
  ...mapOperations({ ...onPaths, ...onDescriptors }, withCallback),
  appendFile: named("appendFile", storing(appendFileSync)),
  close,
  cp,
  exists,
  read: named("read", transferring(["bytesRead", "buffer"], startRead)),
  readFile,
  readv: named(
    "readv",
    transferring(["bytesRead", "buffers"], (...given) => whenReadable(readvSync, ...given)),
  ),
  write: named(
    "write",
    transferring(["bytesWritten", "buffer"], (...given) => transfer(writeSync, ...given)),
  ),
  writeFile: named("writeFile", storing(writeFileSync)),
  writev: named(
    "writev",
    transferring(["bytesWritten", "buffer"], (...given) => transfer(writevSync, ...given)),
  ),
};

Object.assign(callbacks.realpath, { native: withCallback(nativeRealpathSync) });
