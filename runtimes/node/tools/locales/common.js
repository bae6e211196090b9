// What the collectors of locale data share.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

export const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
export const TWO_LETTERS = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
export const THREE_LETTERS = TWO_LETTERS.flatMap((start) => LETTERS.map((last) => start + last));
export const REGIONS = [...TWO_LETTERS.map((code) => code.toUpperCase()), "001", "150", "419"];
export const WIDTHS = /** @type {const} */ (["long", "short", "narrow"]);
/** Every plural category of every language has one of these. */
const PLURAL_SAMPLES = [1, 2, 3, 4, 5, 6, 7, 10, 11, 20, 21, 100, 1e6, 0, 1.5, 0.1, 2.5];

/**
 * A file of the package cldr-core.
 * @param {string} name
 */
export function cldr(name) {
  const data = JSON.parse(readFileSync(createRequire(import.meta.url).resolve(`cldr-core/${name}.json`), "utf8"));
  return data.supplemental ?? data;
}

/**
 * @template {string} K
 * @template V
 * @param {readonly K[]} keys
 * @param {(key: K) => V | undefined} valueOf
 * @returns {Record<string, V>} Without the keys that have no value.
 */
export function tabulate(keys, valueOf) {
  return Object.fromEntries(
    keys.flatMap((key) => {
      const value = valueOf(key);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}

/**
 * Every way to pick one value for each key.
 * @param {Record<string, readonly unknown[]>} choices
 * @returns {Record<string, unknown>[]}
 */
export function combinations(choices) {
  return Object.entries(choices).reduce(
    (partial, [key, values]) => partial.flatMap((options) => values.map((value) => ({ ...options, [key]: value }))),
    [{}],
  );
}

/**
 * A list that holds each value once.
 * @template T
 */
export class Pool {
  /** @type {T[]} */
  values = [];
  /** @type {Map<string, number>} */
  #indexes = new Map();

  /**
   * @param {string} key
   * @param {() => T} make
   */
  indexOf(key, make) {
    const index = this.#indexes.get(key) ?? this.values.push(make()) - 1;
    this.#indexes.set(key, index);
    return index;
  }
}

/**
 * A function that describes one sample of each plural category of the locale.
 * @param {string} locale
 * @param {number[]} samples
 */
export function pluralSampler(locale, samples = PLURAL_SAMPLES) {
  const rules = new Intl.PluralRules(locale);
  /** @type {Map<string, number>} */
  const chosen = new Map(samples.toReversed().map((sample) => [rules.select(sample), sample]));
  /**
   * @template T
   * @param {(sample: number) => T} describe
   * @returns {import("../../src/intl/tables.js").ByPlural<T>}
   */
  return (describe) => {
    const other = describe(chosen.get("other") ?? samples[0] ?? 0);
    const forms = [...chosen].filter(([name]) => name !== "other").map(([name, n]) => [name, describe(n)]);
    return { ...Object.fromEntries(forms.filter(([, form]) => JSON.stringify(form) !== JSON.stringify(other))), other };
  };
}

const DIGIT_TYPES = ["integer", "group", "decimal", "fraction", "infinity"];

/**
 * The parts, with one of the type `number` in place of the digits.
 * @param {{type: string, value: string}[]} parts
 * @returns {import("../../src/intl/tables.js").Template}
 */
export function templateOf(parts) {
  const first = parts.findIndex((part) => DIGIT_TYPES.includes(part.type));
  return parts.flatMap(({ type, value }, index) => {
    if (index === first) return [["number", ""]];
    return DIGIT_TYPES.includes(type) ? [] : [[type, value]];
  });
}

/**
 * The text, with `{0}` in place of the digits.
 * @param {{type: string, value: string}[]} parts
 */
export function patternOf(parts) {
  return templateOf(parts)
    .map(([type, value]) => (type === "number" ? "{0}" : value))
    .join("");
}
