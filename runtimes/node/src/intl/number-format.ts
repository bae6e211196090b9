import { Cache } from "./cache";
import { decimalOf } from "./decimal";
import { type NumberStyle, readNumberStyle } from "./number-options";
import { numberParts } from "./number-parts";
import { rangeParts } from "./number-ranges";
import { Options, defined } from "./options";
import { type Part, textOf } from "./parts";
import { checkRange } from "./plural-rules";
import { digitOptions, roundingOptions } from "./precision";

const plainStyles = new Cache<NumberStyle>();

/** What `toLocaleString` gives. */
export function numberText(value: number | bigint, locales: unknown, given: unknown, caller: string): string {
  const read = () => readNumberStyle(locales, new Options(given, caller));
  return textOf(numberParts(plainStyles.ifPlain(locales, given, read), decimalOf(value)));
}

export class NumberFormat {
  #style: NumberStyle;
  #format: ((value: unknown) => string) | undefined;

  constructor(locales?: unknown, given?: unknown) {
    this.#style = readNumberStyle(locales, new Options(given, "Intl.NumberFormat"));
  }

  resolvedOptions(): object {
    const { locale, numberingSystem, style, currency, currencyDisplay, currencySign, unit, unitDisplay } = this.#style;
    const { precision, useGrouping, notation, compactDisplay, signDisplay } = this.#style;
    return defined({
      locale: locale.describe({ nu: numberingSystem }),
      ...{ numberingSystem, style, currency, currencyDisplay, currencySign, unit, unitDisplay },
      ...digitOptions(precision),
      ...{ useGrouping, notation, compactDisplay, signDisplay },
      ...roundingOptions(precision),
    });
  }

  formatToParts(value: unknown): Part[] {
    return numberParts(this.#style, decimalOf(value));
  }

  get format(): (value: unknown) => string {
    return (this.#format ??= (value) => textOf(numberParts(this.#style, decimalOf(value))));
  }

  formatRange(start: unknown, end: unknown): string {
    return textOf(this.formatRangeToParts(start, end));
  }

  formatRangeToParts(start: unknown, end: unknown): Part[] {
    checkRange(start, end, ["start", "end"]);
    return rangeParts(this.#style, decimalOf(start), decimalOf(end));
  }
}
