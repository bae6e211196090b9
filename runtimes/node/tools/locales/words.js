// A locale's plural rules, relative times, lists, and names for languages and places.

import { REGIONS, THREE_LETTERS, TWO_LETTERS, WIDTHS, cldr, patternOf, pluralSampler, tabulate } from "./common.js";

/** @import { ListTable, NameTable, RelativeTable } from "../../src/intl/tables.js" */
/** @import { PluralRule, PluralTable, Relation } from "../../src/intl/tables.js" */

const TIME_UNITS = /** @type {const} */ (["year", "quarter", "month", "week", "day", "hour", "minute", "second"]);
const DATE_FIELDS = [...TIME_UNITS, "era", "weekOfYear", "weekday", "dayPeriod", "timeZoneName"].filter(
  (name) => name !== "week",
);
/** Tags that may have a name of their own, such as "Swiss High German". */
const DIALECTS =
  `ar-001 de-AT de-CH en-AU en-CA en-GB en-US es-419 es-ES es-MX fa-AF fr-CA fr-CH hi-Latn nds-NL nl-BE pt-BR pt-PT
  ro-MD sw-CD zh-Hans zh-Hant`.split(/\s+/);
const VARIANTS = "1901 1996 FONIPA MONOTON PINYIN POLYTON POSIX TARASK VALENCIA WADEGILE".split(" ");

/**
 * @param {string} locale
 * @returns {PluralTable}
 */
export function plurals(locale) {
  const of = (/** @type {Record<string, Record<string, string>>} */ table) =>
    Object.entries(table[locale] ?? table[new Intl.Locale(locale).language] ?? {});
  const rules = (/** @type {string} */ file, /** @type {string} */ type) =>
    of(cldr(`supplemental/${file}`)[`plurals-type-${type}`]).flatMap(parseRule);
  const ranges = of(cldr("supplemental/pluralRanges").plurals);
  return {
    cardinal: rules("plurals", "cardinal"),
    ordinal: rules("ordinals", "ordinal"),
    ranges: Object.fromEntries(ranges.map(([key, category]) => [key.replace(/.*start-(\w+)-end-/, "$1 "), category])),
  };
}

/**
 * @param {[string, string]} rule Such as `pluralRule-count-few` and `v = 0 and i % 10 = 2..4 @integer 2~4`.
 * @returns {PluralRule[]}
 */
function parseRule([key, text]) {
  const condition = text.replace(/@.*/, "").trim();
  if (!condition) return [];
  return [[key.replace(/.*-/, ""), condition.split(" or ").map((all) => all.split(" and ").map(parseRelation))]];
}

/**
 * @param {string} text
 * @returns {Relation}
 */
function parseRelation(text) {
  const [, operand = "", modulus = 0, operator, ranges = ""] = /^(\w)(?: % (\d+))? (!?=) (.+)$/.exec(text) ?? [];
  return [operand, Number(modulus), operator === "=", ranges.split(",").map((range) => range.split("..").map(Number))];
}

/**
 * @param {string} locale
 * @returns {RelativeTable}
 */
export function relative(locale) {
  const byPlural = pluralSampler(locale);
  /** @type {RelativeTable} */
  const table = {};
  for (const style of WIDTHS) {
    const numeric = new Intl.RelativeTimeFormat(locale, { style });
    const worded = new Intl.RelativeTimeFormat(locale, { style, numeric: "auto" });
    for (const unit of TIME_UNITS) {
      table[`${style} ${unit}`] = {
        past: byPlural((sample) => patternOf(numeric.formatToParts(-sample, unit))),
        future: byPlural((sample) => patternOf(numeric.formatToParts(sample, unit))),
        words: tabulate(["-2", "-1", "0", "1", "2"], (count) => {
          const text = worded.format(Number(count), unit);
          return text === numeric.format(Number(count), unit) ? undefined : text;
        }),
      };
    }
  }
  return table;
}

/**
 * @param {string} locale
 * @returns {ListTable}
 */
export function lists(locale) {
  /** @type {ListTable} */
  const table = {};
  for (const type of /** @type {const} */ (["conjunction", "disjunction", "unit"])) {
    for (const style of WIDTHS) {
      const format = new Intl.ListFormat(locale, { type, style });
      // A Hebrew letter, as that language writes a dash before any other.
      const around = (/** @type {number} */ count) => format.format(Array(count).fill("ךך")).split("ךך");
      table[`${type} ${style}`] = { two: around(2), four: around(4) };
    }
  }
  return table;
}

/** @type {Record<string, string[]> | undefined} */
let namedCodes;

function findNamedCodes() {
  const named = (/** @type {Intl.DisplayNamesType} */ type, /** @type {string[]} */ codes) => {
    const english = new Intl.DisplayNames("en", { type, fallback: "none" });
    return codes.filter((code) => english.of(code));
  };
  const aliases = cldr("supplemental/aliases").metadata.alias.languageAlias;
  const languages = [...TWO_LETTERS, ...THREE_LETTERS].filter((code) => !(code in aliases));
  const areas = Array.from({ length: 420 }, (_, code) => String(code).padStart(3, "0"));
  const scripts = [
    ...Object.keys(cldr("scriptMetadata").scriptMetadata),
    "Aran",
    "Hrkt",
    "Zmth",
    "Zsye",
    "Zsym",
    "Zxxx",
  ];
  return {
    language: [...named("language", languages), ...DIALECTS],
    region: named("region", [...new Set([...REGIONS, ...areas])]),
    script: named("script", scripts),
    currency: named("currency", [...Intl.supportedValuesOf("currency"), "XAG", "XAU", "XPD", "XPT", "XTS", "XXX"]),
    calendar: Intl.supportedValuesOf("calendar"),
    dateTimeField: DATE_FIELDS,
  };
}

/**
 * @param {string} locale
 * @returns {NameTable}
 */
export function names(locale) {
  namedCodes ??= findNamedCodes();
  /** @type {NameTable["names"]} */
  const table = {};
  for (const [kind, codes] of Object.entries(namedCodes)) {
    const type = /** @type {Intl.DisplayNamesType} */ (kind);
    for (const style of WIDTHS) {
      const display = new Intl.DisplayNames(locale, { type, style, fallback: "none" });
      const composed = new Intl.DisplayNames(locale, { type, style, languageDisplay: "standard" });
      table[`${type} ${style}`] = tabulate(codes, (code) => {
        const name = display.of(code);
        const isComposed = DIALECTS.includes(code) && name === composed.of(code);
        return isComposed || (style !== "long" && name === table[`${type} long`]?.[code]) ? undefined : name;
      });
    }
  }
  const standard = new Intl.DisplayNames(locale, { type: "language", languageDisplay: "standard" });
  // These codes are for private use, so they stand for themselves.
  const [, ...qualifiers] = (standard.of("qaa-Qaaa-QM") ?? "").split(/qaa|Qaaa|QM/);
  const inside = (/** @type {string} */ code) =>
    standard.of(`qaa-${code}`)?.slice(`qaa${qualifiers[0]}`.length, -qualifiers[2].length);
  table["qualifier long"] = tabulate([...namedCodes.script, ...VARIANTS], (code) =>
    inside(code) === code ? undefined : inside(code),
  );
  return { names: table, qualifiers };
}
