// What a file's text says about the locale data that it can use. A wrong guess costs bytes or gives an error, never a
// wrong string.

const DATES = ["dates", "zones"];
const NUMBERS = ["numbers", "currencies", "units", "plurals"];

/** @type {Record<string, string[]>} */
const PARTS_BY_NAME = {
  toLocaleString: [...DATES, ...NUMBERS],
  toLocaleDateString: DATES,
  toLocaleTimeString: DATES,
  localeCompare: ["collation"],
  DateTimeFormat: DATES,
  NumberFormat: NUMBERS,
  Collator: ["collation"],
  PluralRules: ["plurals"],
  RelativeTimeFormat: ["relative", "numbers", "plurals"],
  ListFormat: ["lists"],
  DisplayNames: ["names"],
  Segmenter: ["tags"],
  getCanonicalLocales: ["tags"],
  supportedValuesOf: ["tags"],
};

const METHOD = /\b(toLocale(?:Date|Time)?String|localeCompare)\b/g;
/** Packages list these names far more often than they call them. */
const METHOD_CALL = /\.(toLocale(?:Date|Time)?String|localeCompare)(?=\s*(?:\(|\?\.\(|\.(?:call|apply|bind)\b))/g;
const SERVICE = /\b(\w+Format|Collator|PluralRules|DisplayNames|Segmenter|getCanonicalLocales|supportedValuesOf)\b/g;
const LOCALE_CLASS = /\bIntl\??\.Locale\b|\bLocale\b[^=;\n]*=\s*Intl\b/;
const TAG = `["'\`]([a-z]{2,3}(?:-[A-Za-z]{4})?(?:-(?:[A-Za-z]{2}|\\d{3}))?)(?:-u-[a-z\\d-]+)?["'\`]`;
const QUOTED_TAG = new RegExp(TAG, "g");
/** The arguments of a call whose locale is written out, or is the default. */
const FIXED = `\\s*(?:\\)|(?:undefined|void 0|\\[\\]|["']default["']|${TAG})\\s*[,)])`;
const FIXED_FIRST = new RegExp(`^\\(${FIXED}`);
const FIXED_SECOND = new RegExp(`^\\((?!\\s*\\.)(?:[^(),]|\\([^()]*\\))*(?:\\)|,${FIXED})`);
/** Many short words are also languages, so one counts only shortly after a word like these. */
const ABOUT_LOCALES = /locale|lang|intl|format\(|collator/i;
const CONTEXT_LENGTH = 200;
const VARIANTS = {
  calendar: /(?:-ca-|calendar["']?\s*[:=]\s*["'`])((?:islamic-)?[a-z]{3,8})/g,
  numbering: /(?:-nu-|numberingSystem["']?\s*[:=]\s*["'`])([a-z]{4,8})/g,
  collation: /(?:-co-|collation["']?\s*[:=]\s*["'`])([a-z]{4,8})/g,
};

/**
 * @param {string} text
 * @param {boolean} isOwn Whether it is the author's. Of a package's locales only those in calls count, as some packages name them all.
 * @returns {string[]}
 */
export function localeNeeds(text, isOwn) {
  /** @type {Set<string>} */
  const needs = new Set();
  const uses = [];
  if (/toLocale|localeCompare/.test(text)) uses.push(...text.matchAll(isOwn ? METHOD : METHOD_CALL));
  if (/\bIntl\b/.test(text)) uses.push(...text.matchAll(SERVICE));
  if (text.includes("Intl") && LOCALE_CLASS.test(text)) needs.add("part:places");
  for (const { 1: name, index } of uses) {
    const parts = PARTS_BY_NAME[name] ?? [];
    const start = text.indexOf(name, index) + name.length;
    const fixed = (name === "localeCompare" ? FIXED_SECOND : FIXED_FIRST).exec(
      text.slice(start, start + CONTEXT_LENGTH),
    );
    for (const part of parts) needs.add(`${fixed ? "part" : "part-for-any-locale"}:${part}`);
    if (fixed?.[1] && parts.length > 0) needs.add(`locale:${fixed[1]}`);
  }
  if (text.includes(".formatRange")) needs.add("extra:date-ranges");
  if (isOwn) for (const need of namedByAuthor(text)) needs.add(need);
  return [...needs].sort();
}

/** @param {string} text */
function* namedByAuthor(text) {
  for (const { 0: quoted, 1: tag = "", index } of text.matchAll(QUOTED_TAG)) {
    const isPlain = /-[A-Z\d]|-u-/.test(quoted);
    if (isPlain || ABOUT_LOCALES.test(text.slice(Math.max(0, index - CONTEXT_LENGTH), index))) yield `locale:${tag}`;
  }
  for (const [kind, pattern] of Object.entries(VARIANTS)) {
    for (const name of captures(text, pattern)) yield `${kind}:${name}`;
  }
  if (/(?:long|short)Generic/.test(text)) yield "extra:generic-zones";
  if (/usage["']?\s*:\s*["'`]search/.test(text)) yield "collation:search";
}

/**
 * @param {string} text
 * @param {RegExp} pattern
 */
function captures(text, pattern) {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? "");
}
