// Random values, each straight from the host, and the comparison of secrets.

import { Buffer } from "node:buffer";
import { isBinary, viewBytes } from "../bytes";
import {
  invalidArgType,
  outOfRange,
  plainCodedError,
  validateBoolean,
  validateFunction,
  validateNumber,
  validateObject,
} from "../errors";
import { digest } from "../native/digest";
import { system } from "../native/system";
import { BINARY_TYPES, later, type Callback } from "./arguments";

const LARGEST_SIZE = 2 ** 31 - 1;
const INTEGER_BYTES = 6;
const LARGEST_RANGE = 2 ** (8 * INTEGER_BYTES) - 1;
const MOST_WEB_BYTES = 65536;

export function freshBytes(length: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.alloc(length);
  system.fillRandom(bytes);
  return bytes;
}

/** In bytes, for a count of elements. */
function byteCount(count: unknown, name: string, elementSize: number, most: number): number {
  validateNumber(count, name);
  const bytes = count * elementSize;
  if (!(bytes >= 0 && bytes <= most)) throw outOfRange(name, `>= 0 && <= ${most}`, bytes);
  return bytes >>> 0;
}

export function randomBytes(size: unknown, callback?: Callback<Buffer>): Buffer | void {
  const length = byteCount(size, "size", 1, LARGEST_SIZE);
  return callback === undefined ? freshBytes(length) : later(callback, () => freshBytes(length));
}

function partToFill(target: unknown, offset: unknown = 0, size?: unknown): Uint8Array {
  if (!isBinary(target)) throw invalidArgType("buf", ["ArrayBuffer", "ArrayBufferView"], target);
  const elementSize = "BYTES_PER_ELEMENT" in target ? Number(target.BYTES_PER_ELEMENT) : 1;
  const start = byteCount(offset, "offset", elementSize, target.byteLength);
  const end = size === undefined ? target.byteLength : start + byteCount(size, "size", elementSize, LARGEST_SIZE);
  if (end > target.byteLength) throw outOfRange("size + offset", `<= ${target.byteLength}`, end);
  return viewBytes(target).subarray(start, end);
}

export function randomFillSync<Target>(target: Target, offset?: number, size?: number): Target {
  system.fillRandom(partToFill(target, offset, size));
  return target;
}

export function randomFill<Target>(target: Target, ...rest: unknown[]): void {
  const found = rest.findIndex((argument) => typeof argument === "function");
  const callbackAt = found < 0 ? 2 : found;
  const part = partToFill(target, ...rest.slice(0, callbackAt));
  later(rest[callbackAt] as Callback<Target>, () => {
    system.fillRandom(part);
    return target;
  });
}

export function randomInt(min: number, max?: number | Callback<number>, callback?: Callback<number>): number | void {
  if (max === undefined || typeof max === "function") [min, max, callback] = [0, min, max];
  if (callback !== undefined) validateFunction(callback, "callback");
  if (!Number.isSafeInteger(min)) throw invalidArgType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidArgType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > LARGEST_RANGE) throw outOfRange(min === 0 ? "max" : "max - min", `<= ${LARGEST_RANGE}`, range);
  // Draws beyond the last whole multiple of the range would favour small values.
  const limit = LARGEST_RANGE - (LARGEST_RANGE % range);
  let drawn;
  do drawn = freshBytes(INTEGER_BYTES).readUIntBE(0, INTEGER_BYTES);
  while (drawn >= limit);
  const value = min + (drawn % range);
  return callback ? later(callback, () => value) : value;
}

export function randomUUID(options?: { disableEntropyCache?: boolean }): string {
  if (options !== undefined) validateObject(options, "options");
  validateBoolean(options?.disableEntropyCache ?? false, "options.disableEntropyCache");
  const bytes = freshBytes(16);
  bytes[6] = (bytes[6]! & 0x0f) | 0x40;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  const hex = bytes.toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

export function getRandomValues<Target>(array: Target): Target {
  if (!ArrayBuffer.isView(array) || !/Int|Uint/.test(Object.prototype.toString.call(array))) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (array.byteLength > MOST_WEB_BYTES)
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  system.fillRandom(viewBytes(array));
  return array;
}

function comparable(value: unknown, name: string): Uint8Array {
  if (isBinary(value)) return viewBytes(value);
  const types = `${BINARY_TYPES.slice(0, -1).join(", ")}, or ${BINARY_TYPES.at(-1)}`;
  throw plainCodedError(TypeError, "ERR_INVALID_ARG_TYPE", `The "${name}" argument must be an instance of ${types}.`);
}

export function timingSafeEqual(first: unknown, second: unknown): boolean {
  const [left, right] = [comparable(first, "buf1"), comparable(second, "buf2")];
  if (left.length !== right.length)
    throw plainCodedError(
      RangeError,
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  return digest.equal(left, right);
}
