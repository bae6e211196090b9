import { Buffer } from "node:buffer";
import { validateBuffer } from "../errors";
import { ERRORS, HEADER, REGEXP_FLAGS, TAG, VIEWS } from "./format";

const DAMAGED = "Unable to deserialize cloned data.";
const CONSTANTS = new Map<string, unknown>([
  [TAG.undefined, undefined],
  [TAG.null, null],
  [TAG.true, true],
  [TAG.false, false],
]);
const ENCODINGS = new Map<string, BufferEncoding>([
  [TAG.latin1, "latin1"],
  [TAG.utf16, "utf16le"],
  [TAG.utf8, "utf8"],
]);

function define(owner: object, key: unknown, value: unknown, enumerable = true): void {
  Object.defineProperty(owner, key as string, { value, enumerable, writable: true, configurable: true });
}

class Reader {
  private offset = HEADER.length;
  private readonly seen: unknown[] = [];

  constructor(private readonly bytes: Buffer) {}

  value(): unknown {
    const tag = this.tag();
    if (CONSTANTS.has(tag)) return CONSTANTS.get(tag);
    if (ENCODINGS.has(tag)) return this.raw(this.varint()).toString(ENCODINGS.get(tag));
    if (tag === TAG.uint32) return this.varint();
    if (tag === TAG.double) return this.double();
    if (tag === TAG.bigint) return this.bigint();
    if (tag === TAG.reference) return this.seen[this.varint()];
    if (tag !== TAG.int32) return this.object(tag);
    const zigzag = this.varint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private raw(length: number): Buffer {
    if (this.offset + length > this.bytes.length) throw new Error(DAMAGED);
    return this.bytes.subarray(this.offset, (this.offset += length));
  }

  private byte(): number {
    const byte = this.bytes[this.offset++];
    if (byte === undefined) throw new Error(DAMAGED);
    return byte;
  }

  private tag(): string {
    for (;;) {
      const tag = String.fromCharCode(this.byte());
      if (tag !== TAG.padding) return tag;
    }
  }

  /** Passes the next tag if it is this one. */
  private takes(tag: string): boolean {
    if (this.tag() === tag) return true;
    this.offset--;
    return false;
  }

  private varint(): number {
    for (let number = 0, scale = 1; ; scale *= 0x80) {
      const byte = this.byte();
      number += (byte & 0x7f) * scale;
      if (byte < 0x80) return number;
    }
  }

  private double(): number {
    return this.raw(Float64Array.BYTES_PER_ELEMENT).readDoubleLE();
  }

  private bigint(): bigint {
    const sizeAndSign = this.varint();
    const magnitude = BigInt(
      `0x0${Buffer.from(this.raw(sizeAndSign >>> 1))
        .reverse()
        .toString("hex")}`,
    );
    return sizeAndSign & 1 ? -magnitude : magnitude;
  }

  private copy(): ArrayBuffer {
    return new Uint8Array(this.raw(this.varint())).buffer;
  }

  private keep<T>(value: T): T {
    this.seen.push(value);
    return value;
  }

  private object(tag: string): unknown {
    switch (tag) {
      case TAG.object:
        return this.properties(this.keep({}), TAG.objectEnd);
      case TAG.array:
      case TAG.sparse:
        return this.array(tag === TAG.array);
      case TAG.map:
        return this.items(new Map(), TAG.mapEnd, (map) => map.set(this.value(), this.value()));
      case TAG.set:
        return this.items(new Set(), TAG.setEnd, (set) => set.add(this.value()));
      case TAG.error:
        return this.error();
      default:
        return this.keep(this.leaf(tag));
    }
  }

  private leaf(tag: string): unknown {
    if (tag === TAG.date) return new Date(this.double());
    if (tag === TAG.buffer) return this.copy();
    if (tag === TAG.boxedTrue || tag === TAG.boxedFalse) return Object(tag === TAG.boxedTrue);
    if (tag === TAG.boxedNumber) return Object(this.double());
    if (tag === TAG.boxedBigint) return Object(this.bigint());
    if (tag === TAG.boxedString) return Object(this.value());
    if (tag === TAG.regexp) {
      const [source, bits] = [this.value() as string, this.varint()];
      return new RegExp(source, [...REGEXP_FLAGS].filter((_, index) => bits & (1 << index)).join(""));
    }
    const View = tag === TAG.view ? VIEWS[this.varint()] : undefined;
    if (!View) throw new Error(DAMAGED);
    return View === Buffer ? Buffer.from(this.copy()) : Reflect.construct(View, [this.copy()]);
  }

  private items<T>(collection: T, end: string, add: (collection: T) => void): T {
    this.keep(collection);
    while (!this.takes(end)) add(collection);
    this.varint();
    return collection;
  }

  private properties<T extends object>(owner: T, end: string): T {
    while (!this.takes(end)) define(owner, this.value(), this.value());
    this.varint();
    return owner;
  }

  private array(isDense: boolean): unknown[] {
    const [array, length] = [this.keep<unknown[]>([]), this.varint()];
    for (let index = 0; isDense && index < length; index++) if (!this.takes(TAG.hole)) array[index] = this.value();
    this.properties(array, isDense ? TAG.arrayEnd : TAG.sparseEnd).length = this.varint();
    return array;
  }

  private error(): Error {
    const kind = Object.entries(ERRORS).find(([tag]) => this.takes(tag));
    const error = this.keep(new (kind?.[1] ?? Error)());
    while (!this.takes(TAG.errorEnd)) {
      const field = (["message", "stack", "cause"] as const).find((name) => this.takes(TAG[name]));
      if (!field) throw new Error(DAMAGED);
      define(error, field, this.value(), false);
    }
    return error;
  }
}

export function deserialize(view: unknown): unknown {
  validateBuffer(view);
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  if (bytes[0] !== HEADER[0] || !(bytes[1]! <= HEADER[1]!)) {
    throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
  }
  return new Reader(bytes).value();
}
