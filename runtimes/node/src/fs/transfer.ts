// Reads and writes on a descriptor, in all the ways that their arguments can be given.

import { Buffer } from "node:buffer";
import { invalidArgType, invalidArgValue, outOfRange, validateInteger } from "../errors";
import { dataToBytes, type Encoding, toBytes } from "./arguments";
import { fileOf } from "./descriptors";
import { check } from "./failures";
import { CURRENT } from "./open-file";

interface Range {
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

function toRange(offset: unknown, length: unknown, position: unknown): Range {
  return typeof offset === "object" && offset !== null ? offset : { offset, length, position };
}

function readPosition(position: unknown): number {
  if (position === undefined || position === null) return CURRENT;
  if (typeof position === "bigint") position = Number(position);
  if (typeof position !== "number") throw invalidArgType("position", ["integer", "bigint"], position);
  validateInteger(position, "position", CURRENT);
  return position;
}

/** Node takes anything else than a position as none. */
function writePosition(position: unknown): number {
  return Number.isSafeInteger(position) && (position as number) >= 0 ? (position as number) : CURRENT;
}

export function readSync(
  descriptor: unknown,
  buffer: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  const bytes = toBytes(buffer, "buffer");
  const range = toRange(offset, length, position);
  const start = (range.offset ?? 0) as number;
  validateInteger(start, "offset", 0);
  const count = ((range.length ?? bytes.length - start) as number) | 0;
  if (count === 0) return 0;
  if (bytes.length === 0) throw invalidArgValue("buffer", buffer, "is empty and cannot be written");
  if (count < 0) throw outOfRange("length", ">= 0", count);
  if (start + count > bytes.length) throw outOfRange("length", `<= ${bytes.length - start}`, count);
  const from = readPosition(range.position);
  return check(fileOf(descriptor, "read").read(bytes.subarray(start, start + count), from), "read");
}

/** After a string come its position and its encoding. */
export function writeSync(
  descriptor: unknown,
  data: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  if (!ArrayBuffer.isView(data)) {
    return write(descriptor, dataToBytes(data, length as Encoding, "buffer"), offset);
  }
  const bytes = toBytes(data, "buffer");
  const range = toRange(offset, length, position);
  const start = (range.offset ?? 0) as number;
  validateInteger(start, "offset", 0);
  if (start > bytes.length) throw outOfRange("offset", `<= ${bytes.length}`, start);
  const count = typeof range.length === "number" ? range.length : bytes.length - start;
  if (count > bytes.length - start) throw outOfRange("length", `<= ${bytes.length - start}`, count);
  if (count < 0) throw outOfRange("length", ">= 0", count);
  return write(descriptor, count === bytes.length ? bytes : bytes.subarray(start, start + count), range.position);
}

function write(descriptor: unknown, bytes: Uint8Array, position: unknown): number {
  return check(fileOf(descriptor, "write").write(bytes, writePosition(position)), "write");
}

function toPieces(buffers: unknown): Uint8Array[] {
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView)) {
    throw invalidArgType("buffers", "ArrayBufferView[]", buffers);
  }
  return buffers.map((buffer) => toBytes(buffer, "buffers"));
}

export function readvSync(descriptor: unknown, buffers: unknown, position?: unknown): number {
  const [pieces, start] = [toPieces(buffers), writePosition(position)];
  let total = 0;
  for (const piece of pieces) {
    const count = readSync(descriptor, piece, 0, piece.length, start === CURRENT ? start : start + total);
    total += count;
    if (count < piece.length) break;
  }
  return total;
}

/** One write, so that another instance's append cannot come between the pieces. */
export function writevSync(descriptor: unknown, buffers: unknown, position?: unknown): number {
  return write(descriptor, Buffer.concat(toPieces(buffers)), position);
}
