// The own properties of a value, as `inspect` and the deep comparisons count them.

import { isTypedArray } from "./types";

/** The engine lists a typed array's other keys only after a string for each element, so a longer one is taken to have none. */
const LONGEST_LISTED_TYPED_ARRAY = 1 << 14;
const INDEX = /^(?:0|[1-9]\d{0,9})$/;

const { propertyIsEnumerable } = Object.prototype;

export const isEnumerable = (value: object, key: PropertyKey) => propertyIsEnumerable.call(value, key);
export const isIndex = (key: string | symbol) =>
  typeof key === "string" && INDEX.test(key) && Number(key) < 2 ** 32 - 1;

export function ownKeys(value: object, withHidden = false): (string | symbol)[] {
  if (withHidden) return Reflect.ownKeys(value);
  const keys: (string | symbol)[] = Object.keys(value);
  for (const symbol of Object.getOwnPropertySymbols(value)) if (isEnumerable(value, symbol)) keys.push(symbol);
  return keys;
}

/** The keys of an array that are not its indexes. */
export function namedKeys(array: object, withHidden = false): (string | symbol)[] {
  if (isTypedArray(array) && array.length > LONGEST_LISTED_TYPED_ARRAY) return [];
  const keys = ownKeys(array, withHidden);
  let first = keys.length;
  while (first > 0 && !isIndex(keys[first - 1]!)) first--;
  return keys.slice(first);
}
