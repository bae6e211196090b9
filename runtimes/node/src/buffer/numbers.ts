// Buffer's `read*` and `write*` methods.

import { outOfRange, validateNumber } from "../errors";
import { outOfBounds } from "./checks";

const WIDEST_INTEGER = 6;

type Read = (source: Uint8Array, at: number) => number | bigint;
type Write<T> = (target: Uint8Array, at: number, value: T) => void;

const scratch = new Uint8Array(8);
const scratchView = new DataView(scratch.buffer);

function badPosition(value: unknown, name: string, min: number, max: number): Error {
  validateNumber(value, name);
  if (Math.floor(value) !== value) return outOfRange(name, "an integer", value);
  return max < 0 ? outOfBounds() : outOfRange(name, `>= ${min} and <= ${max}`, value);
}

function reader(size: number, read: Read) {
  return function (this: Uint8Array, at = 0) {
    if (typeof at !== "number" || this[at] === undefined || at + size > this.length)
      throw badPosition(at, "offset", 0, this.length - size);
    return read(this, at);
  };
}

interface Range<T> {
  min: T;
  max: T;
  text: string;
}

function rangeOf(size: number, isSigned: boolean): Range<number> {
  const bits = size * 8 - Number(isSigned);
  const [min, max] = [isSigned ? -(2 ** bits) : 0, 2 ** bits - 1];
  return {
    min,
    max,
    text: size > 4 ? `>= ${isSigned ? `-(2 ** ${bits})` : 0} and < 2 ** ${bits}` : `>= ${min} and <= ${max}`,
  };
}

const SIGNED_64 = { min: -(2n ** 63n), max: 2n ** 63n - 1n, text: ">= -(2n ** 63n) and < 2n ** 63n" };
const UNSIGNED_64 = { min: 0n, max: 2n ** 64n - 1n, text: ">= 0n and < 2n ** 64n" };
const ANY_NUMBER = { min: -Infinity, max: Infinity, text: "" };

function writer<T extends number | bigint>(size: number, { min, max, text }: Range<T>, write: Write<T>) {
  const isNumber = typeof min === "number";
  return function (this: Uint8Array, value: T, at = 0) {
    if (isNumber) value = +(value as number) as T;
    if (value < min || value > max) throw outOfRange("value", text, value);
    if (typeof at !== "number" || this[at] === undefined || at + size > this.length)
      throw badPosition(at, "offset", 0, this.length - size);
    write(this, at, value);
    return at + size;
  };
}

/** Where the least significant byte is, and the way to the next. */
const layout = (size: number, isLittle: boolean) => (isLittle ? ([0, 1] as const) : ([size - 1, -1] as const));

function integerRead(size: number, isSigned: boolean, isLittle: boolean): Read {
  const [low, step] = layout(size, isLittle);
  const [second, third, fourth] = [low + step, low + 2 * step, low + 3 * step];
  const spareBits = isSigned ? 32 - size * 8 : 0;
  if (size === 1) return (b, at) => (b[at]! << spareBits) >> spareBits;
  if (size === 2) return (b, at) => ((b[at + low]! | (b[at + second]! << 8)) << spareBits) >> spareBits;
  if (size === 4) {
    return (b, at) => {
      const value = b[at + low]! | (b[at + second]! << 8) | (b[at + third]! << 16) | (b[at + fourth]! << 24);
      return isSigned ? value : value >>> 0;
    };
  }
  const span = 2 ** (size * 8);
  return (b, at) => {
    let value = 0;
    for (let i = size - 1; i >= 0; i--) value = value * 256 + b[at + low + i * step]!;
    return isSigned && value >= span / 2 ? value - span : value;
  };
}

function integerWrite(size: number, isLittle: boolean): Write<number> {
  const [low, step] = layout(size, isLittle);
  if (size === 1) return (b, at, value) => void (b[at] = value);
  return (b, at, value) => {
    for (let i = 0, position = at + low; i < size; i++, position += step) {
      b[position] = value;
      value = size > 4 ? Math.floor(value / 256) : value >> 8;
    }
  };
}

function load(source: Uint8Array, at: number, size: number): DataView {
  for (let i = 0; i < size; i++) scratch[i] = source[at + i]!;
  return scratchView;
}

function store(target: Uint8Array, at: number, size: number): void {
  for (let i = 0; i < size; i++) target[at + i] = scratch[i]!;
}

export const numberMethods: Record<string, unknown> = {};

function define(name: string, read: unknown, write: unknown): void {
  for (const spelling of [name, name.replace("UInt", "Uint")]) {
    numberMethods[`read${spelling}`] = read;
    numberMethods[`write${spelling}`] = write;
  }
}

function defineIntegers(type: "Int" | "UInt", order: "LE" | "BE"): void {
  const [isSigned, isLittle] = [type === "Int", order === "LE"];
  const sizes = Array.from({ length: WIDEST_INTEGER }, (_, i) => i + 1);
  const readers = sizes.map((size) => reader(size, integerRead(size, isSigned, isLittle)));
  const writers = sizes.map((size) => writer(size, rangeOf(size, isSigned), integerWrite(size, isLittle)));
  define(`${type}8`, readers[0], writers[0]);
  define(`${type}16${order}`, readers[1], writers[1]);
  define(`${type}32${order}`, readers[3], writers[3]);

  function ofSize<T>(methods: T[], at: number, size: number): T {
    validateNumber(at, "offset");
    if (!sizes.includes(size)) throw badPosition(size, "byteLength", 1, WIDEST_INTEGER);
    return methods[size - 1]!;
  }
  define(
    type + order,
    function (this: Uint8Array, at: number, size: number) {
      return ofSize(readers, at, size).call(this, at);
    },
    function (this: Uint8Array, value: number, at: number, size: number) {
      return ofSize(writers, at, size).call(this, value, at);
    },
  );
}

function defineWide<T extends number | bigint>(
  name: string,
  type: "Float32" | "Float64" | "BigInt64" | "BigUint64",
  size: number,
  range: Range<T>,
): void {
  for (const isLittle of [true, false]) {
    const [get, set] = [`get${type}`, `set${type}`] as const;
    define(
      name + (isLittle ? "LE" : "BE"),
      reader(size, (source, at) => load(source, at, size)[get](0, isLittle)),
      writer(size, range, (target, at, value) => {
        scratchView[set](0, value as never, isLittle);
        store(target, at, size);
      }),
    );
  }
}

for (const type of ["Int", "UInt"] as const) for (const order of ["LE", "BE"] as const) defineIntegers(type, order);
defineWide<number>("Float", "Float32", 4, ANY_NUMBER);
defineWide<number>("Double", "Float64", 8, ANY_NUMBER);
defineWide<bigint>("BigInt64", "BigInt64", 8, SIGNED_64);
defineWide<bigint>("BigUInt64", "BigUint64", 8, UNSIGNED_64);
