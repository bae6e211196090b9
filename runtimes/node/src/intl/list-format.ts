import { resolveLocale } from "./locales";
import { Options, WIDTHS } from "./options";
import { type Part, joinLiterals, literal, textOf } from "./parts";
import type { ListTable } from "./tables";

/** In these languages the last conjunction depends on how the next word starts. */
const EUPHONY: [language: RegExp, usual: RegExp, before: RegExp, instead: string][] = [
  [/^es\b/, / y $/, /^(?:i|hi(?![ae]))/i, " e "],
  [/^es\b/, / o $/, /^(?:o|ho|8|11(?: |$))/i, " u "],
  [/^he\b/, / ו$/, /^[^\u0591-\u05f4]/, " ו-"],
];

export class ListFormat {
  #locale: string;
  #type: string;
  #style: string;
  #texts: ListTable[string];

  constructor(locales?: unknown, given?: unknown) {
    const locale = resolveLocale(locales, "ListFormat");
    const options = Options.strict(given, "Intl.ListFormat");
    options.matcher();
    this.#locale = locale.tag;
    this.#type = options.choice("type", ["conjunction", "disjunction", "unit"]) ?? "conjunction";
    this.#style = options.choice("style", WIDTHS) ?? "long";
    this.#texts = locale.table<ListTable>("lists")[`${this.#type} ${this.#style}`];
  }

  resolvedOptions(): object {
    return { locale: this.#locale, type: this.#type, style: this.#style };
  }

  format(list: Iterable<unknown> | undefined): string {
    return textOf(this.formatToParts(list));
  }

  formatToParts(list: Iterable<unknown> | undefined): Part[] {
    const items = [...(list === undefined ? [] : list)].map((item) => {
      if (typeof item !== "string") throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
      return { type: "element", value: item };
    });
    if (items.length < 2) return items.filter((item) => item.value);
    const texts = items.length === 2 ? this.#texts.two : this.#texts.four;
    const parts = items.flatMap((item, index) => {
      const isLast = index === items.length - 1;
      return [
        ...literal(isLast ? this.#conjunction(texts[texts.length - 2], item.value) : texts[Math.min(index, 2)]),
        item,
      ];
    });
    return joinLiterals([...parts, ...literal(texts[texts.length - 1])].filter((part) => part.value));
  }

  #conjunction(text: string, next: string): string {
    const rule = EUPHONY.find(
      ([language, usual, before]) => language.test(this.#locale) && usual.test(text) && before.test(next),
    );
    return rule ? text.replace(rule[1], rule[3]) : text;
  }
}
