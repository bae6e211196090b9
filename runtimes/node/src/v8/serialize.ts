import { Buffer } from "node:buffer";
import { inspect, types } from "node:util";
import { ERRORS, HEADER, REGEXP_FLAGS, TAG, VIEWS } from "./format";

const UNCLONEABLE = [types.isPromise, types.isProxy, types.isSymbolObject, types.isWeakMap, types.isWeakSet];

const isIndex = (key: string) => String(Number(key) >>> 0) === key;

function varint(number: number): number[] {
  const bytes = [];
  for (; number > 0x7f; number = Math.floor(number / 0x80)) bytes.push((number % 0x80) | 0x80);
  return [...bytes, number];
}

class Writer {
  private bytes = Buffer.alloc(256);
  private length = 0;
  private readonly seen = new Map<object, number>();

  finish(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  raw(bytes: ArrayLike<number>): void {
    const end = this.length + bytes.length;
    if (end > this.bytes.length) this.bytes = Buffer.concat([this.finish()], 2 * end);
    this.bytes.set(bytes, this.length);
    this.length = end;
  }

  value(value: unknown): void {
    if (value === undefined || value === null || typeof value === "boolean") return this.tag(TAG[`${value}`]);
    if (typeof value === "string") return this.string(value);
    if (typeof value === "bigint") return this.bigint(TAG.bigint, value);
    if (typeof value === "number") {
      if (!Object.is(value, value | 0)) return this.double(TAG.double, value);
      return this.tag(TAG.int32, ((value << 1) ^ (value >> 31)) >>> 0);
    }
    if (typeof value !== "object" || UNCLONEABLE.some((is) => is(value))) {
      throw new Error(
        `${typeof value === "object" ? inspect(value) : (value as symbol).toString()} could not be cloned.`,
      );
    }
    const index = this.seen.get(value);
    if (index !== undefined) return this.tag(TAG.reference, index);
    this.seen.set(value, this.seen.size);
    this.object(value);
  }

  private tag(tag: string, ...numbers: number[]): void {
    this.raw([tag.charCodeAt(0), ...numbers.flatMap(varint)]);
  }

  private sized(tag: string, bytes: Uint8Array, ...before: number[]): void {
    this.tag(tag, ...before, bytes.length);
    this.raw(bytes);
  }

  private double(tag: string, number: number): void {
    this.tag(tag);
    this.raw(new Uint8Array(Float64Array.of(number).buffer));
  }

  private bigint(tag: string, number: bigint): void {
    const words = [];
    for (let rest = number < 0 ? -number : number; rest > 0; rest >>= 64n) words.push(BigInt.asUintN(64, rest));
    const bytes = new Uint8Array(BigUint64Array.from(words).buffer);
    this.tag(tag, 2 * bytes.length + Number(number < 0));
    this.raw(bytes);
  }

  private string(text: string): void {
    if (!/[\u0100-\uffff]/.test(text)) return this.sized(TAG.latin1, Buffer.from(text, "latin1"));
    // V8 puts two-byte characters at even offsets.
    if ((this.length + 1 + varint(2 * text.length).length) % 2) this.tag(TAG.padding);
    this.sized(TAG.utf16, Buffer.from(text, "utf16le"));
  }

  private object(value: object): void {
    if (Array.isArray(value)) return this.array(value);
    if (types.isDate(value)) return this.double(TAG.date, value.getTime());
    if (types.isMap(value)) return this.items(TAG.map, [...value].flat(), TAG.mapEnd);
    if (types.isSet(value)) return this.items(TAG.set, [...value], TAG.setEnd);
    if (types.isNativeError(value)) return this.error(value);
    if (types.isArrayBuffer(value)) return this.sized(TAG.buffer, new Uint8Array(value));
    if (types.isBoxedPrimitive(value)) return this.boxed(value.valueOf());
    if (ArrayBuffer.isView(value)) {
      const kind = VIEWS.findLastIndex((view) => value instanceof view);
      return this.sized(TAG.view, new Uint8Array(value.buffer, value.byteOffset, value.byteLength), kind);
    }
    if (types.isRegExp(value)) {
      this.tag(TAG.regexp);
      this.string(value.source);
      return this.raw(varint([...value.flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0)));
    }
    this.tag(TAG.object);
    this.tag(TAG.objectEnd, this.properties(value, Object.keys(value)));
  }

  private boxed(inside: unknown): void {
    if (typeof inside === "boolean") return this.tag(inside ? TAG.boxedTrue : TAG.boxedFalse);
    if (typeof inside === "number") return this.double(TAG.boxedNumber, inside);
    if (typeof inside === "bigint") return this.bigint(TAG.boxedBigint, inside);
    this.tag(TAG.boxedString);
    this.value(inside);
  }

  private items(start: string, items: unknown[], end: string): void {
    this.tag(start);
    for (const item of items) this.value(item);
    this.tag(end, items.length);
  }

  private properties(owner: object, keys: string[]): number {
    for (const key of keys) {
      this.value(isIndex(key) ? Number(key) : key);
      this.value(Reflect.get(owner, key));
    }
    return keys.length;
  }

  private array(array: unknown[]): void {
    const keys = Object.keys(array);
    const { length } = array;
    const isDense = length === 0 || keys[length - 1] === String(length - 1);
    this.tag(isDense ? TAG.array : TAG.sparse, length);
    if (isDense) for (const item of array) this.value(item);
    const count = this.properties(array, isDense ? keys.slice(length) : keys);
    this.tag(isDense ? TAG.arrayEnd : TAG.sparseEnd, count, length);
  }

  private error(error: Error): void {
    this.tag(TAG.error);
    for (const [tag, { name }] of Object.entries(ERRORS)) if (name === error.name) this.tag(tag);
    for (const field of ["message", "stack", "cause"] as const) {
      if (field === "stack" ? typeof error.stack !== "string" : !Object.hasOwn(error, field)) continue;
      this.tag(TAG[field]);
      this.value(field === "cause" ? error.cause : String(error[field]));
    }
    this.tag(TAG.errorEnd);
  }
}

export function serialize(value: unknown): Buffer {
  const writer = new Writer();
  writer.raw(HEADER);
  writer.value(value);
  return writer.finish();
}
