// Which locales Node knows, and the tables about tags themselves.

import { REGIONS, TWO_LETTERS, cldr, tabulate } from "./common.js";

/** @import { Habits, Places, Tags } from "../../src/intl/tables.js" */

const VALUE_KEYS = /** @type {const} */ (["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"]);
/** The scripts in which a language has locales of its own. */
const SCRIPTS = [
  "Adlm",
  "Arab",
  "Beng",
  "Cyrl",
  "Deva",
  "Guru",
  "Hans",
  "Hant",
  "Latn",
  "Olck",
  "Orya",
  "Telu",
  "Tfng",
  "Vaii",
];
/** The locales of one language differ in their script, in how they order Chinese, or in where accents count. */
const ORDER_SAMPLES = "a č cz ch d я ا अ 啊 一 中 coté côte".split(" ");
const WEEKDAYS = ["", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** @param {string[]} tags Those that Node knows exactly, and not by a shorter one. */
function known(tags) {
  return tags.filter((tag) => new Intl.ListFormat(tag).resolvedOptions().locale === tag);
}

/** @returns {Tags} */
export function tags() {
  const { languageAlias, territoryAlias } = cldr("supplemental/aliases").metadata.alias;
  const replacements = (/** @type {Record<string, {_replacement: string}>} */ aliases) =>
    tabulate(Object.keys(aliases), (code) => aliases[code]?._replacement.split(" ")[0]);
  const systems = cldr("supplemental/numberingSystems").numberingSystems;
  const { full } = cldr("availableLocales").availableLocales;
  const candidates = new Set([...TWO_LETTERS, ...full.map((/** @type {string} */ tag) => tag.replace(/-.*/, ""))]);
  const languages = Intl.ListFormat.supportedLocalesOf([...candidates].filter((code) => !(code in languageAlias)));
  return {
    languages,
    collations: tabulate(languages, (language) => {
      const types = ask(language, "collations");
      return types.length > ask("en", "collations").length ? types : undefined;
    }),
    aliases: { language: replacements(languageAlias), region: replacements(territoryAlias) },
    digits: tabulate(Intl.supportedValuesOf("numberingSystem"), (name) => systems[name]?._digits),
    values: tabulate(VALUE_KEYS, (key) => Intl.supportedValuesOf(key)),
  };
}

/**
 * Every locale of a language, with what its formatters default to. Those with the same `twin` have the same data, and
 * those with the same `order` sort alike.
 * @param {string} language
 */
export function localesOf(language) {
  const stems = [language, ...known(SCRIPTS.map((script) => `${language}-${script}`))];
  const regions = REGIONS.filter(isRegion);
  const all = [...stems, ...known(stems.flatMap((stem) => regions.map((region) => `${stem}-${region}`)))];
  return tabulate(all, (tag) => {
    const habits = habitsOf(tag);
    /** @param {Intl.Collator | Intl.PluralRules} service Without the language, it resolves to another. */
    const resolve = (service) => {
      const { locale } = service.resolvedOptions();
      return locale.split("-")[0] === language ? locale : null;
    };
    const twin = [new Intl.Locale(tag).maximize(), ...Object.values(habits)].join();
    const order = ORDER_SAMPLES.toSorted(new Intl.Collator(tag).compare).join("");
    return {
      habits,
      twin,
      order,
      collator: resolve(new Intl.Collator(tag)),
      plurals: resolve(new Intl.PluralRules(tag)),
    };
  });
}

const regionNames = new Intl.DisplayNames("en", { type: "region", fallback: "none" });

/** @param {string} code */
function isRegion(code) {
  return regionNames.of(code) !== undefined;
}

/**
 * @param {string} tag
 * @returns {Habits}
 */
function habitsOf(tag) {
  const {
    calendar,
    numberingSystem,
    hourCycle = "h23",
  } = new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions();
  const isJapanese = new Intl.Locale(tag).maximize().region === "JP";
  return { calendar, numberingSystem, hourCycle, twelveHours: isJapanese ? "h11" : "h12" };
}

/** @returns {Places} */
export function places() {
  const { minDays, firstDay, weekendStart, weekendEnd } = cldr("supplemental/weekData").weekData;
  const { timeData } = cldr("supplemental/timeData");
  const { scriptMetadata } = cldr("scriptMetadata");
  const day = (/** @type {Record<string, string>} */ table, /** @type {string} */ region) =>
    WEEKDAYS.indexOf(table[region] ?? table["001"] ?? "");
  const regions = REGIONS.filter(isRegion);
  return {
    likely: cldr("supplemental/likelySubtags").likelySubtags,
    rightToLeft: Object.keys(scriptMetadata).filter((script) => scriptMetadata[script].rtl === "YES"),
    firstDay: tabulate(Object.keys(firstDay), (region) => day(firstDay, region)),
    weekend: tabulate(Object.keys(weekendStart), (region) => [
      ...new Set([day(weekendStart, region), day(weekendEnd, region)]),
    ]),
    minimalDays: tabulate(Object.keys(minDays), (region) => Number(minDays[region])),
    calendars: tabulate(regions, (region) => ask(`und-${region}`, "calendars")),
    hourCycles: tabulate(Object.keys(timeData), (place) => (timeData[place]._preferred === "h" ? "h12" : "h23")),
    timeZones: tabulate(regions, (region) => ask(`und-${region}`, "timeZones")),
  };
}

/**
 * Some versions of Node have these facts as properties of a `Locale`, and some as methods.
 * @param {string} tag @param {string} name
 * @returns {string[]}
 */
function ask(tag, name) {
  const locale = Object(new Intl.Locale(tag));
  return locale[`get${name[0].toUpperCase()}${name.slice(1)}`]?.() ?? locale[name];
}
