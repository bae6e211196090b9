// How a locale writes numbers, amounts of money and measures.

import { Pool, WIDTHS, patternOf, pluralSampler, tabulate, templateOf } from "./common.js";

/** @import { CompactStep, CurrencyTable, Layout, NumberTable, Signed, UnitTable } from "../../src/intl/tables.js" */

/** Larger numbers are shortened as those of this magnitude are. */
const LAST_MAGNITUDE = 19;
const UNKNOWN_CURRENCY = "QQQ";
/** These have names of their own. Other quotients are composed. */
const QUOTIENTS = ["kilometer-per-hour", "meter-per-second", "mile-per-hour", "mile-per-gallon", "liter-per-kilometer"];

/**
 * @param {string} locale
 * @returns {NumberTable}
 */
export function numbers(locale) {
  const plain = new Intl.NumberFormat(locale);
  const scientific = new Intl.NumberFormat(locale, { notation: "scientific" });
  const range = plain.formatRangeToParts(1, 2).filter((part) => part.type === "literal");
  return {
    plain: layout(locale, {}, ["short", "long"]),
    percent: layout(locale, { style: "percent" }, []),
    nan: plain.format(NaN),
    infinity: plain.format(Infinity),
    exponents: [1e3, 1e-3].map((sample) => templateOf(scientific.formatToParts(sample))),
    range: range.map((part) => part.value).join(""),
    approximately: valueOf(plain.formatRangeToParts(1, 1), "approximatelySign"),
  };
}

/**
 * @param {string} locale
 * @returns {CurrencyTable}
 */
export function currencies(locale) {
  const byPlural = pluralSampler(locale);
  /** @type {Pool<Layout[]>} */
  const layouts = new Pool();

  /** @param {Intl.NumberFormatOptions} options */
  function symbol(options) {
    const parts = new Intl.NumberFormat(locale, { ...options, ...fraction(1, 1) }).formatToParts(-1234567);
    const text = valueOf(parts, "currency");
    // A space parts the digits from a letter, and not from a sign such as $.
    const edges = [/^\p{S}/u.test(text), /\p{S}$/u.test(text), /^\p{L}/u.test(text), /\p{L}$/u.test(text)];
    const key = JSON.stringify([edges, parts.map((part) => (part.type === "currency" ? "" : part.value))]);
    const both = () => [
      layout(locale, options, ["short"]),
      layout(locale, { ...options, currencySign: "accounting" }, []),
    ];
    return /** @type {[string, number]} */ ([text, layouts.indexOf(key, both)]);
  }

  /** @param {string} code */
  function describe(code) {
    const options = /** @type {const} */ ({ style: "currency", currency: code === "?" ? UNKNOWN_CURRENCY : code });
    const named = new Intl.NumberFormat(locale, { ...options, currencyDisplay: "name", ...fraction(0, 3) });
    const displays = /** @type {const} */ (["symbol", "narrowSymbol", "code"]);
    return {
      digits: currencyDigits(options.currency),
      symbols: tabulate(displays, (currencyDisplay) => symbol({ ...options, currencyDisplay })),
      names: byPlural((sample) => patternOf(named.formatToParts(sample)).replace(UNKNOWN_CURRENCY, "{1}")),
    };
  }

  const codes = new Set(["?", ...Intl.supportedValuesOf("currency"), "XAG", "XAU", "XPD", "XPT", "XTS", "XXX"]);
  return { currencies: tabulate([...codes], describe), layouts: layouts.values };
}

/**
 * @param {string} locale
 * @returns {UnitTable}
 */
export function units(locale) {
  const byPlural = pluralSampler(locale);
  const simple = Intl.supportedValuesOf("unit");
  return tabulate(WIDTHS, (unitDisplay) => {
    /** @param {string} unit @param {Intl.NumberFormatOptions["notation"]} [notation] */
    const formatter = (unit, notation) => new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay, notation });
    const bytes = formatter("byte").format(5);
    return {
      units: tabulate([...simple, ...QUOTIENTS], (unit) => {
        // The short name of a percentage is used only in compact notation.
        const isCompact = unit === "percent" && unitDisplay !== "long";
        const format = formatter(unit, isCompact ? "compact" : "standard");
        return byPlural((sample) => patternOf(format.formatToParts(isCompact ? sample % 1000 : sample)));
      }),
      per: tabulate(simple, (unit) => formatter(`byte-per-${unit}`).format(5).replace(bytes, "{0}")),
    };
  });
}

/**
 * @param {string} locale
 * @param {Intl.NumberFormatOptions} options
 * @param {("short" | "long")[]} compactDisplays
 * @returns {Layout}
 */
function layout(locale, options, compactDisplays) {
  const scale = options.style === "percent" ? 100 : 1;
  const format = new Intl.NumberFormat(locale, { ...options, ...fraction(1, 1) });
  const groups = (/** @type {number} */ n) => format.formatToParts(n / scale).filter((part) => part.type === "integer");
  const [last = 3, other = 3] = groups(1e12)
    .map((part) => [...part.value].length)
    .reverse();
  const [parts, signed] = [format.formatToParts(1e12), signer(locale, options)];
  return {
    decimal: valueOf(parts, "decimal"),
    group: valueOf(parts, "group"),
    grouping: [last, other, [1, 2, 3].find((digits) => groups(10 ** (last + digits - 1)).length > 1) ?? 1],
    signed: signed(5),
    nonFinite: signed(Infinity),
    compact: tabulate(compactDisplays, (compactDisplay) => compactSteps(locale, { ...options, compactDisplay })),
  };
}

/**
 * @param {string} locale
 * @param {Intl.NumberFormatOptions} options
 * @returns {(sample: number) => Signed}
 */
function signer(locale, options) {
  const unsigned = new Intl.NumberFormat(locale, options);
  const signed = new Intl.NumberFormat(locale, { ...options, signDisplay: "always" });
  return (sample) =>
    [unsigned.formatToParts(sample), unsigned.formatToParts(-sample), signed.formatToParts(sample)].map((parts) =>
      templateOf(parts).map(([type, value]) => [type, type === "currency" ? "" : value]),
    );
}

/**
 * @param {string} locale
 * @param {Intl.NumberFormatOptions} style
 * @returns {CompactStep[]}
 */
function compactSteps(locale, style) {
  /** @type {Intl.NumberFormatOptions} */
  const options = { ...style, notation: "compact", maximumSignificantDigits: 12, useGrouping: false };
  const format = new Intl.NumberFormat(locale, options);
  const signed = signer(locale, options);
  return Array.from({ length: LAST_MAGNITUDE + 1 }, (_, magnitude) => {
    const parts = format.formatToParts(2 * 10 ** magnitude);
    if (!valueOf(parts, "compact")) return null;
    const digits = [...valueOf(parts, "integer")].length || 1;
    const exponent = magnitude - digits + 1;
    const least = 10 ** (digits - 1);
    const samples = [1, 2, 3, 4, 5, 6, 10, 11, 12, 20, 21, 0.5, 0.1, 0].map((more) => least + more);
    const fitting = samples.filter((sample) => sample < 10 * least);
    const at = (/** @type {number} */ sample) => signed(Number(`${sample}e${exponent}`));
    const forms = byPluralOf(locale, fitting)(at);
    return { exponent, forms: digits === 1 ? { ...forms, 1: at(1) } : forms };
  });
}

/** @type {Map<string, ReturnType<typeof pluralSampler>>} */
const samplers = new Map();

/**
 * @param {string} locale
 * @param {number[]} samples
 */
function byPluralOf(locale, samples) {
  const key = `${locale} ${samples.join()}`;
  const sampler = samplers.get(key) ?? pluralSampler(locale, samples);
  samplers.set(key, sampler);
  return sampler;
}

/** @type {Map<string, number>} */
const digitsByCurrency = new Map();

/** @param {string} currency */
function currencyDigits(currency) {
  const digits =
    digitsByCurrency.get(currency) ??
    new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ??
    2;
  digitsByCurrency.set(currency, digits);
  return digits;
}

/**
 * @param {number} minimumFractionDigits
 * @param {number} maximumFractionDigits
 */
function fraction(minimumFractionDigits, maximumFractionDigits) {
  return { minimumFractionDigits, maximumFractionDigits };
}

/**
 * @param {{type: string, value: string}[]} parts
 * @param {string} type
 */
function valueOf(parts, type) {
  return parts.find((part) => part.type === type)?.value ?? "";
}
