// The deep comparisons of `assert` and `util.isDeepStrictEqual`.

import { viewBytes } from "../buffer/encodings";
import { isError, unbox } from "../inspect/heads";
import { arrays } from "../native/arrays";
import { values } from "../native/values";
import { URL } from "../url/url";
import { isEnumerable, namedKeys, ownKeys } from "./keys";
import * as types from "./types";

/** In a partial comparison, the actual value may have more than the expected one. */
export type Mode = "strict" | "loose" | "partial";

const tagOf = (value: object) => Object.prototype.toString.call(value);
const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

class Comparison {
  readonly #mode: Mode;
  /** The pairs that are being compared further up, which a cycle leads back to. */
  readonly #open: [object, object][] = [];

  constructor(mode: Mode) {
    this.#mode = mode;
  }

  equal(actual: unknown, expected: unknown): boolean {
    if (Object.is(actual, expected)) return true;
    if (!isObject(actual) || !isObject(expected))
      // eslint-disable-next-line eqeqeq
      return this.#mode === "loose" && !isObject(actual) && !isObject(expected) && actual == expected;
    if (this.#open.some(([left, right]) => left === actual && right === expected)) return true;
    if (!this.#sameKind(actual, expected)) return false;
    this.#open.push([actual, expected]);
    const result = this.#sameContents(actual, expected) && this.#sameProperties(actual, expected);
    this.#open.pop();
    return result;
  }

  #sameKind(actual: object, expected: object): boolean {
    if (this.#mode === "strict" && Object.getPrototypeOf(actual) !== Object.getPrototypeOf(expected)) return false;
    if (tagOf(actual) !== tagOf(expected) || isError(actual) !== isError(expected)) return false;
    return values.classId(actual) === values.classId(expected) || types.isProxy(actual) || types.isProxy(expected);
  }

  #sizesFit(actual: number, expected: number): boolean {
    return this.#mode === "partial" ? actual >= expected : actual === expected;
  }

  #sameContents(actual: object, expected: object): boolean {
    const other = expected as never;
    if (Array.isArray(actual)) return this.#sameItems(actual, other);
    if (ArrayBuffer.isView(actual) || types.isAnyArrayBuffer(actual)) {
      if (this.#mode === "loose" && types.isTypedArray(actual)) return this.#sameItems(actual, other);
      const [left, right] = [viewBytes(actual), viewBytes(other)];
      return this.#mode === "partial" ? this.#sameItems(left, right) : arrays.compare(left, right) === 0;
    }
    if (types.isDate(actual)) return Date.prototype.getTime.call(actual) === Date.prototype.getTime.call(expected);
    if (types.isRegExp(actual))
      return ["source", "flags", "lastIndex"].every((key) => Reflect.get(actual, key) === other[key]);
    if (types.isSet(actual) || types.isMap(actual)) return this.#sameMembers(actual, other);
    if (types.isBoxedPrimitive(actual)) return Object.is(unbox(actual), unbox(expected));
    if (actual instanceof URL) return actual.href === (expected as URL).href;
    if (types.isKeyObject(actual)) return (actual as { equals(other: object): boolean }).equals(expected);
    if (!isError(actual)) return !types.isWeakMap(actual) && !types.isWeakSet(actual);
    const isAsked = (key: string) => this.#mode !== "partial" || Boolean(other[key]);
    return ["message", "name", "cause", "errors"]
      .filter(isAsked)
      .every((key) => this.equal(Reflect.get(actual, key), other[key]));
  }

  #sameItems(actual: ArrayLike<unknown>, expected: ArrayLike<unknown>): boolean {
    if (!this.#sizesFit(actual.length, expected.length)) return false;
    let matched = 0;
    for (let i = 0; i < actual.length && matched < expected.length; i++) {
      if (i in actual === matched in expected && this.equal(actual[i], expected[matched])) matched++;
      else if (this.#mode !== "partial") return false;
    }
    return matched === expected.length;
  }

  #sameMembers(actual: Map<unknown, unknown> | Set<unknown>, expected: typeof actual): boolean {
    if (!this.#sizesFit(actual.size, expected.size)) return false;
    const isMap = types.isMap(actual);
    const unmatched = new Map<unknown, unknown>(actual.entries());
    for (const [key, value] of expected.entries()) {
      const matches = ([otherKey, otherValue]: [unknown, unknown]) =>
        this.equal(otherKey, key) && (!isMap || this.equal(otherValue, value));
      const match =
        unmatched.has(key) && matches([key, unmatched.get(key)]) ? [key] : unmatched.entries().find(matches);
      if (!match) return false;
      unmatched.delete(match[0]);
    }
    return true;
  }

  #keysOf(value: object): (string | symbol)[] {
    const keys = Array.isArray(value) || types.isTypedArray(value) ? namedKeys(value) : ownKeys(value);
    return this.#mode === "loose" ? keys.filter((key) => typeof key === "string") : keys;
  }

  #sameProperties(actual: object, expected: object): boolean {
    const keys = this.#keysOf(expected);
    if (!this.#sizesFit(this.#keysOf(actual).length, keys.length)) return false;
    return keys.every(
      (key) => isEnumerable(actual, key) && this.equal(Reflect.get(actual, key), Reflect.get(expected, key)),
    );
  }
}

export const isDeepEqual = (actual: unknown, expected: unknown, mode: Mode) =>
  new Comparison(mode).equal(actual, expected);
