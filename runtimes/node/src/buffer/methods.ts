// Buffer's methods for text, copies, comparisons and searches.

import { codedError, invalidArgType, invalidArgValue, outOfRange, plainCodedError, validateString } from "../errors";
import { arrays } from "../native/arrays";
import { bytes, Encoding } from "../native/bytes";
import { inspect, type InspectOptions } from "../util/inspect";
import { namedKeys } from "../util/keys";
import { isUint8Array } from "../util/types";
import { outOfBounds, validateBytes, validateOffset } from "./checks";
import { Bytes } from "./create";
import { toEncoding, viewBytes } from "./encodings";

export const settings = { inspectMaxBytes: 50 };

const { fill: fillWithByte } = Uint8Array.prototype;
const whole = (value: unknown) => Math.trunc(Number(value)) || 0;
const encode = (text: string, encoding: Encoding) => new Uint8Array(bytes.encode(text, encoding));

function resolveIndex(index: unknown, length: number): number {
  const position = whole(index);
  return position < 0 ? Math.max(position + length, 0) : Math.min(position, length);
}

function subarray(this: Uint8Array, start?: unknown, end?: unknown): Buffer {
  const { length } = this;
  const first = resolveIndex(start, length);
  const last = end === undefined ? length : resolveIndex(end, length);
  return new Bytes(this.buffer, this.byteOffset + first, last > first ? last - first : 0);
}

function toString(this: Uint8Array, encoding?: unknown, start?: unknown, end?: unknown): string {
  return bytes.decode(
    this,
    start === undefined ? 0 : whole(start),
    end === undefined ? this.length : whole(end),
    toEncoding(encoding),
  );
}

function write(this: Uint8Array, text: unknown, offset?: unknown, length?: unknown, encoding?: unknown): number {
  if (length === undefined && typeof offset === "string") return write.call(this, text, 0, undefined, offset);
  if (typeof length === "string") return write.call(this, text, offset, undefined, length);
  if (offset === undefined) offset = 0;
  if (length === undefined) length = this.length;
  validateOffset(offset, "offset", this.length);
  validateOffset(length, "length", this.length);
  if (typeof text !== "string") throw plainCodedError(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
  return bytes.encodeInto(text, toEncoding(encoding || undefined), this, offset, offset + length);
}

function fill(this: Uint8Array, value: unknown, offset?: unknown, end?: unknown, encoding?: unknown): Uint8Array {
  let pattern = ArrayBuffer.isView(value) ? viewBytes(value) : undefined;
  if (typeof value === "string") {
    if (typeof offset === "string") [encoding, offset, end] = [offset, 0, undefined];
    else if (typeof end === "string") [encoding, end] = [end, undefined];
    if (encoding) validateString(encoding, "encoding");
    pattern = value === "" ? Uint8Array.of(0) : encode(value, toEncoding(encoding || undefined));
  }
  if (offset === undefined) [offset, end] = [0, undefined];
  if (end === undefined) end = this.length;
  validateOffset(offset, "offset");
  validateOffset(end, "end", this.length);
  if (offset >= end) return this;
  if (!pattern) return fillWithByte.call(this, Number(value), offset, end);
  if (pattern.length === 0) throw invalidArgValue("value", value);
  this.set(pattern.subarray(0, end - offset), offset);
  for (let filled = pattern.length; offset + filled < end; filled *= 2) {
    this.copyWithin(offset + filled, offset, Math.min(offset + filled, end - filled));
  }
  return this;
}

function copy(
  this: Uint8Array,
  target: unknown,
  targetStart?: unknown,
  sourceStart?: unknown,
  sourceEnd?: unknown,
): number {
  if (!ArrayBuffer.isView(target)) throw invalidArgType("target", ["Buffer", "Uint8Array"], target);
  const at = whole(targetStart);
  const start = whole(sourceStart);
  const end = sourceEnd === undefined ? this.length : whole(sourceEnd);
  if (at < 0) throw outOfRange("targetStart", ">= 0", at);
  if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
  if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
  const count = Math.min(end - start, this.length - start, target.byteLength - at);
  if (count <= 0) return 0;
  viewBytes(target).set(count === this.length ? this : new Uint8Array(this.buffer, this.byteOffset + start, count), at);
  return count;
}

function compare(
  this: Uint8Array,
  target: unknown,
  targetStart: unknown = 0,
  targetEnd?: unknown,
  sourceStart: unknown = 0,
  sourceEnd: unknown = this.length,
): number {
  validateBytes(target, "target");
  if (targetEnd === undefined) targetEnd = target.length;
  validateOffset(targetStart, "targetStart");
  validateOffset(targetEnd, "targetEnd", target.length);
  validateOffset(sourceStart, "sourceStart");
  validateOffset(sourceEnd, "sourceEnd", this.length);
  return arrays.compare(this.subarray(sourceStart, sourceEnd), target.subarray(targetStart, targetEnd));
}

function search(
  haystack: Uint8Array,
  value: unknown,
  byteOffset: unknown,
  encodingName: unknown,
  direction: 1 | -1,
): number {
  if (typeof byteOffset === "string") [encodingName, byteOffset] = [byteOffset, undefined];
  let needle: Uint8Array;
  let stride = 1;
  if (typeof value === "number") {
    needle = Uint8Array.of(value);
  } else if (typeof value === "string" || isUint8Array(value)) {
    const encoding = toEncoding(encodingName);
    needle = typeof value === "string" ? encode(value, encoding) : value;
    if (encoding === Encoding.utf16le) stride = 2;
  } else {
    throw invalidArgType("value", ["number", "string", "Buffer", "Uint8Array"], value);
  }
  const { length } = haystack;
  let from = Math.trunc(Number(byteOffset));
  if (Number.isNaN(from)) from = direction > 0 ? 0 : length;
  else if (from < 0) from += length;
  if (needle.length === 0) return Math.min(Math.max(from, 0), length);
  from = direction > 0 ? Math.max(from, 0) : Math.min(from, length - needle.length);
  if (from < 0 || from > length) return -1;
  return arrays.find(haystack, needle, from - (from % stride), direction * stride);
}

function swap(target: Uint8Array, size: number): Uint8Array {
  if (target.length % size !== 0)
    throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  arrays.swap(target, size);
  return target;
}

function show(this: Uint8Array, _depth?: number, options?: InspectOptions): string {
  const hidden = this.length - settings.inspectMaxBytes;
  let text = bytes
    .decode(this, 0, Math.min(settings.inspectMaxBytes, this.length), Encoding.hex)
    .replace(/..(?!$)/g, "$& ");
  if (hidden > 0) text += ` ... ${hidden} more byte${hidden > 1 ? "s" : ""}`;
  const extras = options ? namedKeys(this, options.showHidden) : [];
  if (extras.length > 0) {
    const properties = Object.fromEntries(extras.map((key) => [key, Reflect.get(this, key)]));
    text += (text && ", ") + inspect(properties, { ...options, breakLength: Infinity, compact: true }).slice(2, -2);
  }
  return `<${this.constructor.name} ${text}>`;
}

/** `utf8Slice`, `hexWrite` and the like are not documented, but packages call them for speed. */
function methodsOf(name: string, encoding: Encoding) {
  return {
    [`${name}Slice`](this: Uint8Array, start = 0, end = this.length) {
      return bytes.decode(this, start, end, encoding);
    },
    [`${name}Write`](this: Uint8Array, text: string, offset = 0, length = this.length - offset) {
      if (offset < 0 || offset > this.length) throw outOfBounds("offset");
      return bytes.encodeInto(text, encoding, this, offset, offset + length);
    },
  };
}

export const methods = {
  toString,
  toLocaleString: toString,
  write,
  fill,
  copy,
  compare,
  subarray,
  slice: subarray,
  inspect: show,
  [inspect.custom]: show,
  equals(this: Uint8Array, other: unknown) {
    validateBytes(other, "otherBuffer");
    return this.length === other.length && arrays.compare(this, other) === 0;
  },
  indexOf(this: Uint8Array, value: unknown, byteOffset?: unknown, encoding?: unknown) {
    return search(this, value, byteOffset, encoding, 1);
  },
  lastIndexOf(this: Uint8Array, value: unknown, byteOffset?: unknown, encoding?: unknown) {
    return search(this, value, byteOffset, encoding, -1);
  },
  includes(this: Uint8Array, value: unknown, byteOffset?: unknown, encoding?: unknown) {
    return search(this, value, byteOffset, encoding, 1) !== -1;
  },
  swap16(this: Uint8Array) {
    return swap(this, 2);
  },
  swap32(this: Uint8Array) {
    return swap(this, 4);
  },
  swap64(this: Uint8Array) {
    return swap(this, 8);
  },
  toJSON(this: Uint8Array) {
    return { type: "Buffer", data: Array.from(this) };
  },
};

for (const [name, encoding] of Object.entries(Encoding))
  Object.assign(methods, methodsOf(name === "utf16le" ? "ucs2" : name, encoding));
