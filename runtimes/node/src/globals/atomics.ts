// With one thread every operation is atomic. Programs mostly use `Atomics.wait` to sleep.

import { lazyGlobals } from "../globals";
import { io } from "../native/io";
import { refuse } from "../refusals";

/** Numbers stand for BigInts too, which have the same operators. */
type Cells = Int32Array;

function load(cells: Cells, index: number): number {
  const isInteger = ArrayBuffer.isView(cells) && /Int\d|Uint\d+Array/.test(cells[Symbol.toStringTag]);
  if (!isInteger) throw new TypeError(`${Object.prototype.toString.call(cells)} is not an integer typed array.`);
  const value = cells[index];
  if (value === undefined) throw new RangeError("Invalid atomic access index");
  return value;
}

function updating(update: (old: number, value: number) => number) {
  return (cells: Cells, index: number, value: number): number => {
    const old = load(cells, index);
    cells[index] = update(old, typeof value === "bigint" ? value : Math.trunc(value));
    return old;
  };
}

function holds(cells: Cells, index: number, value: number): boolean {
  const Kind = cells.constructor as Int32ArrayConstructor;
  return load(cells, index) === Kind.of(value)[0];
}

const exchange = updating((_, value) => value);

const atomics = () => ({
  load,
  exchange,
  add: updating((old, value) => old + value),
  sub: updating((old, value) => old - value),
  and: updating((old, value) => old & value),
  or: updating((old, value) => old | value),
  xor: updating((old, value) => old ^ value),
  store: (cells: Cells, index: number, value: number) => (exchange(cells, index, value), value),
  compareExchange: (cells: Cells, index: number, expected: number, value: number) =>
    holds(cells, index, expected) ? exchange(cells, index, value) : load(cells, index),
  isLockFree: (bytes: number) => [1, 2, 4, 8].includes(bytes),
  notify: (cells: Cells, index: number) => (load(cells, index), 0),

  wait(cells: Cells, index: number, value: number, timeoutMs = Infinity): string {
    if (!holds(cells, index, value)) return "not-equal";
    if (!(timeoutMs < Infinity)) throw refuse("Atomics.wait with no timeout", "no other thread could end it");
    io.poll([], Math.max(timeoutMs, 0));
    return "timed-out";
  },

  [Symbol.toStringTag]: "Atomics",
});

lazyGlobals({ Atomics: atomics });
