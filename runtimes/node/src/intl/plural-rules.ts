import { decimalOf } from "./decimal";
import { type ResolvedLocale, resolveLocale } from "./locales";
import { Options, defined } from "./options";
import { pluralOf } from "./plurals";
import { type Precision, digitOptions, readPrecision, roundingOptions, show } from "./precision";
import type { PluralTable } from "./tables";

export class PluralRules {
  #locale: ResolvedLocale;
  #type: "cardinal" | "ordinal";
  #precision: Precision;
  #table: PluralTable;

  constructor(locales?: unknown, given?: unknown) {
    this.#locale = resolveLocale(locales, "PluralRules");
    const options = new Options(given, "Intl.PluralRules");
    options.matcher();
    this.#type = options.choice("type", ["cardinal", "ordinal"]) ?? "cardinal";
    this.#precision = readPrecision(options, [0, 3], false);
    this.#table = this.#locale.table("plurals");
  }

  resolvedOptions(): object {
    return defined({
      locale: this.#locale.tag,
      type: this.#type,
      ...digitOptions(this.#precision),
      pluralCategories: [...this.#table[this.#type].map(([category]) => category).sort(), "other"],
      ...roundingOptions(this.#precision),
    });
  }

  select(value: number): string {
    return pluralOf(this.#table[this.#type], show(decimalOf(+value), this.#precision));
  }

  selectRange(start: number, end: number): string {
    checkRange(start, end, ["startRange", "endRange"]);
    return this.#table.ranges[`${this.select(start)} ${this.select(end)}`] ?? "other";
  }
}

export function checkRange(start: unknown, end: unknown, names: string[]): void {
  const missing = [start, end].indexOf(undefined);
  if (missing >= 0) throw new TypeError(`Invalid ${names[missing]} : undefined`);
  const invalid = [start, end].findIndex((value) => Number.isNaN(Number(value)));
  if (invalid >= 0) throw new RangeError(`Invalid ${names[invalid]} : NaN`);
}
