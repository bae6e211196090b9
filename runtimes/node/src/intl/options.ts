// Reads a formatter's options, with V8's errors.

import { canonicalValue } from "./tags";

const KEYWORD_VALUE = /^[a-z\d]{3,8}(?:-[a-z\d]{3,8})*$/i;

export const WIDTHS = ["long", "short", "narrow"] as const;

export class Options {
  /** The function that errors name. */
  readonly caller: string;
  #given: Record<string, unknown> | undefined;

  constructor(given: unknown, caller: string) {
    if (given === null) throw new TypeError(`${caller} called on null or undefined`);
    this.#given = given as Record<string, unknown> | undefined;
    this.caller = caller;
  }

  /** The newer formatters take nothing but an object. */
  static strict(given: unknown, caller: string): Options {
    if (given !== undefined && Object(given) !== given) throw new TypeError("invalid_argument");
    return new Options(given, caller);
  }

  raw(name: string): unknown {
    return this.#given?.[name];
  }

  text(name: string): string | undefined {
    const value = this.#given?.[name];
    return value === undefined ? undefined : `${value as string}`;
  }

  flag(name: string): boolean | undefined {
    const value = this.#given?.[name];
    return value === undefined ? undefined : Boolean(value);
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.#given?.[name];
    if (value === undefined) return undefined;
    const text = `${value as string}` as Choice;
    if (!choices.includes(text))
      throw new RangeError(`Value ${text} out of range for ${this.caller} options property ${name}`);
    return text;
  }

  integer(name: string, least: number, most: number): number | undefined {
    const value = this.#given?.[name];
    if (value === undefined) return undefined;
    const number = Number(value);
    if (!(number >= least && number <= most)) throw outOfRange(name);
    return Math.floor(number);
  }

  /** A value that a tag's `-u-` could also give. */
  keyword(name: string): string | undefined {
    const value = this.text(name);
    if (value !== undefined && !KEYWORD_VALUE.test(value)) throw new RangeError(`Invalid ${name} : ${value}`);
    return value && canonicalValue(value.toLowerCase());
  }

  /** V8 checks it, and has only one way to match. */
  matcher(): void {
    this.choice("localeMatcher", ["lookup", "best fit"]);
  }
}

export function outOfRange(name: string): RangeError {
  return new RangeError(`${name} value is out of range.`);
}

/** `resolvedOptions` has no key for what does not apply. */
export function defined(options: object): object {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
