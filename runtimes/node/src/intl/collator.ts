import { type Compare, collate } from "../native/collate";
import { Cache } from "./cache";
import { findBytes, tagTable } from "./data";
import { resolveLocale } from "./locales";
import { Options } from "./options";

/** As in native/collate.c. A locale's table starts with those of the first three that it has by default. */
const [UPPER_FIRST, ACCENTS_BACKWARDS, IGNORES_PUNCTUATION, NUMERIC, BY_ACCENT, BY_CASE, BY_FORM, LOWER_FIRST] = [
  1, 2, 4, 8, 16, 32, 64, 128,
];
const SENSITIVITIES = { base: 0, accent: BY_ACCENT, case: BY_CASE, variant: BY_ACCENT | BY_FORM };
const CASE_ORDERS = { upper: UPPER_FIRST, lower: LOWER_FIRST, false: 0 };

const comparers = new Cache<Compare>();
const keysOf = <Key extends string>(table: Record<Key, number>) => Object.keys(table) as Key[];

function decompose(value: unknown): string {
  const text = `${value as string}`.normalize("NFD");
  // An Arabic letter and its hamza are one, so a vowel must not part them.
  return text.includes("\u0654") || text.includes("\u0655")
    ? text.replace(/([\u064b-\u0652]+)([\u0654\u0655])/g, "$2$1")
    : text;
}

/** What `localeCompare` uses. */
export function comparerFor(locales: unknown, given: unknown): Compare {
  return comparers.ifPlain(
    locales,
    given,
    () => prepare(locales, new Options(given, "String.prototype.localeCompare")).compare,
  );
}

function prepare(locales: unknown, options: Options): { compare: Compare; resolved: object } {
  const locale = resolveLocale(locales, "Collator");
  const { co, kn, kf } = locale.keywords;
  const usage = options.choice("usage", ["sort", "search"]) ?? "sort";
  options.matcher();
  const offered = tagTable().collations[locale.tag.replace(/-.*/, "")] ?? ["emoji", "eor"];
  const named = [options.keyword("collation"), co].find((name) => name && offered.includes(name));
  const type = usage === "search" ? usage : (named ?? "default");
  const mention = usage === "search" ? `usage: "search"` : named && `collation: "${named}"`;
  const table = findBytes(locale.file(`collation ${type}`, mention)) as Uint8Array;
  const usual = table[0];

  const numeric = options.flag("numeric") ?? kn === "";
  const caseFirst =
    options.choice("caseFirst", keysOf(CASE_ORDERS)) ??
    keysOf(CASE_ORDERS).find((order) => order === kf) ??
    (usual & UPPER_FIRST ? "upper" : "false");
  const sensitivity = options.choice("sensitivity", keysOf(SENSITIVITIES)) ?? "variant";
  const ignorePunctuation = options.flag("ignorePunctuation") ?? Boolean(usual & IGNORES_PUNCTUATION);
  const flags =
    (usual & ACCENTS_BACKWARDS) |
    SENSITIVITIES[sensitivity] |
    CASE_ORDERS[caseFirst] |
    (numeric ? NUMERIC : 0) |
    (ignorePunctuation ? IGNORES_PUNCTUATION : 0);

  const collation = usage === "search" ? "default" : type;
  const tag = locale.describe({ co: collation, kn: numeric ? "" : "false", kf: caseFirst });
  return {
    compare: collate.comparer(findBytes("collation-root") as Uint8Array, table, flags, decompose),
    resolved: { locale: tag, usage, sensitivity, ignorePunctuation, collation, numeric, caseFirst },
  };
}

export class Collator {
  #prepared: ReturnType<typeof prepare>;

  constructor(locales?: unknown, given?: unknown) {
    this.#prepared = prepare(locales, new Options(given, "Intl.Collator"));
  }

  resolvedOptions(): object {
    return { ...this.#prepared.resolved };
  }

  get compare(): Compare {
    return this.#prepared.compare;
  }
}
