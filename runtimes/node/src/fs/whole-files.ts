// Reading, writing and appending a whole file, given by its path or by a descriptor.

import { Buffer } from "node:buffer";
import { validateBoolean } from "../errors";
import {
  dataToBytes,
  type Encoding,
  isDescriptor,
  type Options,
  toFlags,
  toMode,
  toOptions,
  toPath,
} from "./arguments";
import { fileOf, openFile } from "./descriptors";
import { check, unwrap } from "./failures";
import { CURRENT, type OpenFile } from "./open-file";

/** Most files fit, and then need no `stat` for their size. */
export const CHUNK_BYTES = 64 * 1024;

let chunk: Buffer | undefined;

/** Opens `source` unless it is a descriptor, and gives the function that undoes that. */
export function borrow(source: unknown, options: Options, flag: string, syscall: string): [OpenFile, () => void] {
  if (isDescriptor(source)) return [fileOf(source, syscall), () => {}];
  const path = toPath(source);
  const file = unwrap(openFile(path, toFlags(options.flag || flag), toMode(options.mode, 0o666)), "open", path);
  return [file, () => file.close()];
}

/** The bytes are valid until the next call. */
export function readChunk(file: OpenFile): Buffer {
  chunk ??= Buffer.allocUnsafeSlow(CHUNK_BYTES);
  return chunk.subarray(0, check(file.read(chunk, CURRENT), "read"));
}

export function decode(bytes: Buffer, encoding: Encoding): string | Buffer {
  return encoding ? bytes.toString(encoding as BufferEncoding) : bytes;
}

export function readToEnd(file: OpenFile, encoding: Encoding): string | Buffer {
  const first = readChunk(file);
  if (file.whenReadable) return decode(readPieces(file, first), encoding);
  if (first.length < CHUNK_BYTES) return decode(encoding ? first : Buffer.from(first), encoding);
  // With a byte to spare, a read that does not fill it has reached the end.
  const whole = Buffer.allocUnsafeSlow(Math.max(unwrap(file.facts(), "fstat").size, CHUNK_BYTES) + 1);
  whole.set(first);
  const length = CHUNK_BYTES + check(file.read(whole.subarray(CHUNK_BYTES), CURRENT), "read");
  return decode(length < whole.length ? whole.subarray(0, length) : readPieces(file, whole), encoding);
}

function readPieces(file: OpenFile, first: Buffer): Buffer {
  const pieces = [];
  for (let piece = first; piece.length > 0; piece = readChunk(file)) pieces.push(Buffer.from(piece));
  return Buffer.concat(pieces);
}

export function readFileSync(source: unknown, options?: unknown): string | Buffer {
  const chosen = toOptions(options);
  const [file, release] = borrow(source, chosen, "r", chosen.encoding ? "read" : "fstat");
  try {
    return readToEnd(file, chosen.encoding);
  } finally {
    release();
  }
}

function store(target: unknown, data: unknown, options: unknown, flag: string): void {
  const chosen = toOptions(options);
  validateBoolean(chosen.flush ?? false, "options.flush");
  const bytes = dataToBytes(data, chosen.encoding);
  const [file, release] = borrow(target, chosen, flag, "write");
  try {
    check(file.write(bytes, CURRENT), "write");
    if (chosen.flush) check(file.sync(), "fsync");
  } finally {
    release();
  }
}

export function writeFileSync(target: unknown, data: unknown, options?: unknown): void {
  store(target, data, options, "w");
}

export function appendFileSync(target: unknown, data: unknown, options?: unknown): void {
  store(target, data, options, "a");
}
