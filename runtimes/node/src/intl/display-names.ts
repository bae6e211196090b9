import { resolveLocale } from "./locales";
import { Options, WIDTHS, defined } from "./options";
import type { NameTable } from "./tables";
import { type Tag, parseTag } from "./tags";

const CODES = {
  language: /^[a-z]{2,8}(?:-[a-z\d]{2,8})*$/i,
  region: /^(?:[a-z]{2}|\d{3})$/i,
  script: /^[a-z]{4}$/i,
  currency: /^[a-z]{3}$/i,
  calendar: /^[a-z\d]{3,8}(?:-[a-z\d]{3,8})*$/i,
  dateTimeField: /^(?:era|year|quarter|month|weekOfYear|weekday|day|dayPeriod|hour|minute|second|timeZoneName)$/,
};
type Type = keyof typeof CODES;

const BRACKETS: Record<string, string> = { "(": "[", ")": "]", "（": "［", "）": "］" };

export class DisplayNames {
  #options: { locale: string; style: string; type: Type; fallback: string; languageDisplay?: string };
  #table: NameTable;

  constructor(locales?: unknown, given?: unknown) {
    const locale = resolveLocale(locales, "DisplayNames");
    const options = Options.strict(given, "Intl.DisplayNames");
    options.matcher();
    const style = options.choice("style", WIDTHS) ?? "long";
    const type = options.choice("type", Object.keys(CODES) as Type[]);
    if (!type) throw new TypeError("invalid_argument");
    const fallback = options.choice("fallback", ["code", "none"]) ?? "code";
    const display = options.choice("languageDisplay", ["dialect", "standard"]) ?? "dialect";
    this.#options = {
      locale: locale.tag,
      style,
      type,
      fallback,
      languageDisplay: type === "language" ? display : undefined,
    };
    this.#table = locale.table("names");
  }

  resolvedOptions(): object {
    return defined(this.#options);
  }

  of(given: unknown): string | undefined {
    const { type, fallback } = this.#options;
    let code = `${given as string}`;
    if (!CODES[type].test(code)) throw new RangeError("invalid_argument");
    if (type === "language") return this.#language(parseTag(code));
    if (type === "currency") code = code.toUpperCase();
    return (
      this.#find(type, type === "calendar" ? code.toLowerCase() : code) ?? (fallback === "code" ? code : undefined)
    );
  }

  #find(type: string, code: string): string | undefined {
    const { names } = this.#table;
    const table = [names[`${type} ${this.#options.style}`], names[`${type} long`]].find(
      (all) => all && Object.hasOwn(all, code),
    );
    return table?.[code];
  }

  #language(tag: Tag): string | undefined {
    const { language, script, region, variants } = tag;
    const isDialect = this.#options.languageDisplay === "dialect" && !(script && region);
    const codes = isDialect ? [`${language}-${script}`, `${language}-${region}`, language] : [language];
    const code = codes.find((candidate) => this.#find("language", candidate)) ?? language;
    const rest = [
      ["qualifier", script],
      ["region", region],
      ...variants.map((variant) => ["qualifier", variant.toUpperCase()]),
    ].filter((pair): pair is string[] => Boolean(pair[1]) && code !== `${language}-${pair[1]}`);
    const pairs = [["language", code], ...rest];
    if (this.#options.fallback === "none" && pairs.some(([type, part]) => !this.#find(type, part))) return undefined;

    const [name, ...qualifiers] = pairs.map(([type, part]) => this.#find(type, part) ?? part);
    if (qualifiers.length === 0) return name;
    const [open, between, close] = this.#table.qualifiers;
    const inner = qualifiers
      .join(between)
      .replace(open.includes("（") ? /[（）]/g : /[()]/g, (bracket) => BRACKETS[bracket]);
    return name + open + inner + close;
  }
}
