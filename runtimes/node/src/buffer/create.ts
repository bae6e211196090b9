// Buffer's constructor and static functions.

import { invalidArgType, validateArray, validateInteger, validateNumber } from "../errors";
import { arrays } from "../native/arrays";
import { bytes, Encoding } from "../native/bytes";
import { isAnyArrayBuffer, isTypedArray, isUint8Array } from "../util/types";
import { MAX_LENGTH, outOfBounds, validateBytes, validateOffset } from "./checks";
import { findEncoding, toEncoding } from "./encodings";

/** Makes Buffers with Uint8Array's own arguments. */
export const Bytes = class extends Uint8Array {} as unknown as {
  new (source?: number | ArrayLike<number> | ArrayBufferLike, offset?: number, length?: number): Buffer;
  prototype: Buffer;
};

function fromString(text: string, encoding: unknown): Buffer {
  const isNamed = typeof encoding === "string" && encoding !== "";
  return new Bytes(bytes.encode(text, isNamed ? toEncoding(encoding) : Encoding.utf8));
}

function fromArrayBuffer(source: ArrayBufferLike, byteOffset: unknown, byteLength: unknown): Buffer {
  const offset = Number(byteOffset) || 0;
  const room = source.byteLength - offset;
  if (room < 0) throw outOfBounds("offset");
  const length = byteLength === undefined ? room : Math.max(Number(byteLength) || 0, 0);
  if (length > room) throw outOfBounds("length");
  return new Bytes(source, offset, length);
}

function fromObject(value: object, encodingOrOffset: unknown, length: unknown): Buffer | undefined {
  if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
  if (isTypedArray(value)) return new Bytes(value as Uint8Array);
  const inner: unknown = value.valueOf?.();
  if (inner && inner !== value && (typeof inner === "string" || typeof inner === "object"))
    return from(inner, encodingOrOffset, length);
  const like = value as {
    length?: unknown;
    buffer?: unknown;
    type?: unknown;
    data?: unknown;
    [Symbol.toPrimitive]?: (hint: string) => unknown;
  };
  if (typeof like.length === "number") {
    const copy = new Bytes(Math.max(like.length || 0, 0));
    copy.set(like as ArrayLike<number>);
    return copy;
  }
  if (like.length !== undefined || isAnyArrayBuffer(like.buffer)) return new Bytes();
  if (like.type === "Buffer" && Array.isArray(like.data)) return new Bytes(like.data);
  const text = like[Symbol.toPrimitive]?.("string");
  return typeof text === "string" ? fromString(text, encodingOrOffset) : undefined;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === "string") return fromString(value, encodingOrOffset);
  const made = typeof value === "object" && value !== null && fromObject(value, encodingOrOffset, length);
  if (made) return made;
  throw invalidArgType("first argument", ["string", "Buffer", "ArrayBuffer", "Array", "Array-like Object"], value);
}

export function allocate(size: unknown): Buffer {
  validateNumber(size, "size", 0, MAX_LENGTH);
  return new Bytes(size);
}

function byteLength(value: unknown, encoding?: unknown): number {
  if (typeof value !== "string") {
    if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
    throw invalidArgType("string", ["string", "Buffer", "ArrayBuffer"], value);
  }
  switch (encoding ? findEncoding(encoding) : Encoding.utf8) {
    case Encoding.latin1:
    case Encoding.ascii:
      return value.length;
    case Encoding.utf16le:
      return value.length * 2;
    case Encoding.hex:
      return value.length >>> 1;
    case Encoding.base64:
    case Encoding.base64url:
      return ((value.length - (value.endsWith("==") ? 2 : value.endsWith("=") ? 1 : 0)) * 3) >>> 2;
    default:
      return bytes.utf8Length(value);
  }
}

function concat(list: unknown, totalLength?: unknown): Buffer {
  validateArray(list, "list");
  if (list.length === 0) return new Bytes();
  let sum = 0;
  for (let i = 0; i < list.length; i++) {
    const part = list[i];
    if (!isUint8Array(part)) throw invalidArgType(`list[${i}]`, ["Buffer", "Uint8Array"], part);
    sum += part.length;
  }
  if (totalLength !== undefined) validateOffset(totalLength, "length");
  const whole = new Bytes(totalLength ?? sum);
  const { length } = whole;
  for (let i = 0, filled = 0; i < list.length && filled < length; i++) {
    const part = list[i] as Uint8Array;
    const end = filled + part.length;
    whole.set(end > length ? part.subarray(0, length - filled) : part, filled);
    filled = end;
  }
  return whole;
}

function copyBytesFrom(view: unknown, offset: unknown = 0, length: unknown = MAX_LENGTH): Buffer {
  if (!isTypedArray(view)) throw invalidArgType("view", ["TypedArray"], view);
  validateInteger(offset, "offset", 0);
  validateInteger(length, "length", 0);
  return new Bytes(Uint8Array.prototype.slice.call(view, offset, offset + length).buffer);
}

// A function and not a class, as old code calls it without `new`.
function construct(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value !== "number") return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw invalidArgType("string", "string", value);
  return allocate(value);
}

construct.prototype = Bytes.prototype;
Object.defineProperty(Bytes.prototype, "constructor", { value: construct, enumerable: true });
Object.defineProperties(construct, {
  name: { value: "Buffer" },
  [Symbol.species]: { value: Bytes, configurable: true },
});
Object.setPrototypeOf(construct, Uint8Array);

export const Buffer = Object.assign(construct, {
  poolSize: 8192,
  from,
  copyBytesFrom,
  of: (...items: number[]) => new Bytes(items),
  alloc(size: unknown, fill?: string | number | Uint8Array, encoding?: BufferEncoding) {
    const made = allocate(size);
    return fill === undefined || fill === 0 || made.length === 0 ? made : made.fill(fill, 0, made.length, encoding);
  },
  allocUnsafe: allocate,
  allocUnsafeSlow: allocate,
  isBuffer: (value: unknown) => value instanceof Bytes,
  compare(left: unknown, right: unknown) {
    validateBytes(left, "buf1");
    validateBytes(right, "buf2");
    return arrays.compare(left, right);
  },
  isEncoding: (name: unknown) => typeof name === "string" && findEncoding(name) !== undefined,
  concat,
  byteLength,
}) as unknown as BufferConstructor;
