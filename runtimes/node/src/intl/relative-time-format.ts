import { decimalOf } from "./decimal";
import { resolveLocale } from "./locales";
import { type NumberStyle, readNumberStyle } from "./number-options";
import { categoryOf, write } from "./number-parts";
import { Options, WIDTHS } from "./options";
import { type Part, literal, textOf } from "./parts";
import { formFor } from "./plurals";
import type { RelativeTable } from "./tables";

/** ICU takes a count this near to a whole one for that one, where it has a word for it. */
const NEARNESS = 0.005;

export class RelativeTimeFormat {
  #numbers: NumberStyle;
  #table: RelativeTable;
  #style: string;
  #numeric: string;

  constructor(locales?: unknown, given?: unknown) {
    const locale = resolveLocale(locales, "RelativeTimeFormat");
    const options = new Options(given, "Intl.RelativeTimeFormat");
    options.matcher();
    const numberingSystem = options.keyword("numberingSystem");
    this.#style = options.choice("style", WIDTHS) ?? "long";
    this.#numeric = options.choice("numeric", ["always", "auto"]) ?? "always";
    this.#table = locale.table("relative");
    this.#numbers = readNumberStyle(
      locales,
      new Options({ numberingSystem, roundingMode: "halfEven" }, options.caller),
    );
  }

  resolvedOptions(): object {
    const { locale, numberingSystem } = this.#numbers;
    return {
      locale: locale.describe({ nu: numberingSystem }),
      style: this.#style,
      numeric: this.#numeric,
      numberingSystem,
    };
  }

  format(value: number, unit: string): string {
    return textOf(this.#parts(+value, `${unit}`, "format"));
  }

  formatToParts(value: number, unit: string): Part[] {
    return this.#parts(+value, `${unit}`, "formatToParts");
  }

  #parts(count: number, given: string, method: string): Part[] {
    const caller = `Intl.RelativeTimeFormat.prototype.${method}()`;
    if (!Number.isFinite(count)) throw new RangeError(`Value need to be finite number for ${caller}`);
    const unit = given.replace(/s$/, "");
    const phrases = this.#table[`${this.#style} ${unit}`];
    if (!phrases) throw new RangeError(`Invalid unit argument for ${caller} '${given}'`);

    const isWorded = this.#numeric === "auto" && Math.abs(count - Math.round(count)) < NEARNESS;
    const word = isWorded && phrases.words[Math.round(count)];
    if (word) return literal(word);
    const written = write(this.#numbers, decimalOf(Math.abs(count)));
    const forms = count < 0 || Object.is(count, -0) ? phrases.past : phrases.future;
    const [before, after] = formFor(forms, categoryOf(this.#numbers, written)).split("{0}");
    if (after === undefined) return literal(before);
    return [...literal(before), ...written.digits.map((part) => ({ ...part, unit })), ...literal(after)];
  }
}
