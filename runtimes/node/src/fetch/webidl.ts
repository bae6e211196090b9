// Arguments and prototypes of the classes of `fetch`, as Web IDL and Node have them.

import type { InspectOptions } from "../inspect/options";
import { inspect } from "../util/inspect";

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object;

export function requireArguments(where: string, found: number, required: number): void {
  if (found >= required) return;
  const wanted = `${required} argument${required === 1 ? "" : "s"}`;
  throw new TypeError(`${where}: ${wanted} required, but${found ? " only" : ""} ${found} found.`);
}

export function toByteString(value: unknown): string {
  const text = typeof value === "string" ? value : `${value as string}`;
  const index = text.search(/[\u0100-\uffff]/);
  if (index < 0) return text;
  throw new TypeError(
    `Cannot convert argument to a ByteString because the character at index ${index} ` +
      `has a value of ${text.charCodeAt(index)} which is greater than 255.`,
  );
}

export const isObject = (value: unknown): value is object =>
  (typeof value === "object" && value !== null) || typeof value === "function";

export function toDictionary<T extends object>(where: string, value: T | null | undefined): Partial<T> {
  if (value === undefined || value === null) return {};
  if (isObject(value)) return value;
  throw new TypeError(`${where}: Expected ${String(value)} to be one of: Null, Undefined, Object.`);
}

export function parseUrl(text: string, message = `Failed to parse URL from ${text}`): URL {
  try {
    return new URL(text);
  } catch (cause) {
    throw new TypeError(message, { cause });
  }
}

export function describe(name: string, members: object, options: InspectOptions): string {
  return `${name} ${inspect(members, options)}`;
}

export function pick<T extends object>(from: T, names: readonly (keyof T)[]): object {
  return Object.fromEntries(names.map((name) => [name, from[name]]));
}

/** Adds `keys`, `values`, `entries` and `forEach`. They ask for the pairs at each step, and so see changes. */
export function definePairIterable<T extends object, V>(
  Class: { prototype: T },
  name: string,
  pairsOf: (self: T) => readonly (readonly [string, V])[],
): void {
  const prototype = Object.create(ITERATOR_PROTOTYPE, {
    [Symbol.toStringTag]: { value: `${name} Iterator`, configurable: true },
  }) as object;

  function iterate(self: T, select: (pair: readonly [string, V]) => unknown): object {
    let index = 0;
    const next = () => {
      const pair = pairsOf(self)[index];
      if (!pair) return { value: undefined, done: true };
      index++;
      return { value: select(pair), done: false };
    };
    return Object.create(prototype, { next: { value: next, writable: true } }) as object;
  }

  const methods = {
    keys(this: T) {
      return iterate(this, (pair) => pair[0]);
    },
    values(this: T) {
      return iterate(this, (pair) => pair[1]);
    },
    entries(this: T) {
      return iterate(this, (pair) => [pair[0], pair[1]]);
    },
    forEach(this: T, visit: (value: V, name: string, parent: T) => void, self: unknown = globalThis) {
      if (typeof visit !== "function") {
        throw new TypeError(`Failed to execute 'forEach' on '${name}': parameter 1 is not of type 'Function'.`);
      }
      for (let index = 0, pair; (pair = pairsOf(this)[index]); index++) visit.call(self, pair[1], pair[0], this);
    },
  };
  Object.assign(Class.prototype, methods);
  Object.defineProperty(Class.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}
