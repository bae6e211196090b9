// Decides which tables a program gets.

import { isGregorian } from "./calendars.js";

/** @import { Listing, Tags } from "../../src/intl/tables.js" */
/** @import { Job } from "./jobs.js" */
/** @typedef {ReturnType<typeof import("./tags.js").localesOf>} Locales */
/** @typedef {Record<string, Omit<Listing, "files"> & { files: Record<string, Job> }>} Plan */
/** @typedef {Record<"locales" | "parts" | "calendars" | "numberings" | "collations", string[]>} Wish */

/** Every program counts as naming these. */
const ALWAYS_NAMED = ["en", "zh"];
/** For the parts whose locale a program works out as it runs. docs/javascript-locales.md lists them. */
const COMMON_LOCALES = `en en-AU en-CA en-GB en-IN en-SG zh zh-HK zh-TW ja ko ar ar-EG ar-SA cs da de de-AT de-CH el
  es es-419 es-MX es-US fi fr fr-CA he hi hu id it ms nb nl no pl pt pt-PT ro ru sv th tr uk vi`.split(/\s+/);
const PLAIN_PARTS = ["zones", "relative", "lists", "names"];
const PARTS_BY_NUMBERING = ["numbers", "currencies", "units"];

/**
 * What the locales that the program names get, and then what the common ones do.
 * @param {string[]} needs @param {Tags} tags
 * @returns {Wish[]}
 */
export function wishesOf(needs, { languages, values }) {
  const named = (/** @type {string} */ kind) =>
    needs.filter((need) => need.startsWith(`${kind}:`)).map((need) => need.slice(kind.length + 1));
  const real = (/** @type {string} */ kind, /** @type {string[]} */ all) =>
    named(kind).filter((name) => all.includes(name));
  const known = (/** @type {string[]} */ locales) => locales.filter((tag) => languages.includes(languageOf(tag)));
  const open = named("part-for-any-locale").filter((part) => part !== "tags");
  return [
    {
      locales: known([...ALWAYS_NAMED, ...Intl.getCanonicalLocales(named("locale"))]),
      parts: [...named("part"), ...open, ...named("extra")],
      calendars: real("calendar", values.calendar),
      numberings: real("numbering", values.numberingSystem),
      collations: real("collation", [...values.collation, "search"]),
    },
    {
      locales: known(open.length > 0 ? COMMON_LOCALES : []),
      parts: open,
      calendars: [],
      numberings: [],
      collations: [],
    },
  ];
}

/** @param {string} tag */
export function languageOf(tag) {
  return tag.replace(/-.*/, "");
}

/**
 * The listings of one language, with a job in place of each file.
 * @param {string} language @param {Locales} locales @param {Wish[]} wishes
 * @returns {Plan}
 */
export function planOf(language, locales, wishes) {
  const all = Object.entries(locales);
  /** @type {(tag: string) => string} */
  const twinOf = (tag) => locales[tag]?.twin ?? twinOf(tag.slice(0, tag.lastIndexOf("-")));
  const twins = wishes.map((wish) => wish.locales.filter((tag) => languageOf(tag) === language).map(twinOf));

  const listings = all.map(([tag, { habits, twin, order, collator, plurals }]) => {
    const [source] = all.find(([, other]) => other.twin === twin) ?? [tag];
    const [orderSource] = all.find(([, other]) => other.order === order) ?? [tag];
    const wish = wishes[twins.findIndex((some) => some.includes(twin))];
    const files = wish ? formatJobs(source, habits, wish) : {};
    // These vary so little within a language that all its locales get them.
    const { parts } = wishes[twins.findIndex((some) => some.length > 0)];
    if (plurals && parts.includes("plurals")) files.plurals = ["plurals", plurals];
    if (collator && parts.includes("collation")) {
      files["collation default"] = ["collation", orderSource, "default"];
      for (const type of wish?.collations ?? []) files[`collation ${type}`] = ["collation", source, type];
    }
    return [tag, { files, collator, plurals, habits: wish && habits }];
  });
  return Object.fromEntries(listings);
}

/** @param {string} tag @param {Locales[string]["habits"]} habits @param {Wish} wish */
function formatJobs(tag, habits, { parts, calendars, numberings }) {
  /** @type {Record<string, Job>} */
  const files = {};
  for (const part of parts) {
    if (PLAIN_PARTS.includes(part)) files[part] = [part, tag];
    const systems = PARTS_BY_NUMBERING.includes(part) ? [habits.numberingSystem, "latn", ...numberings] : [];
    for (const system of systems) files[`${part} ${system}`] = [part, `${tag}-u-nu-${system}`];
  }
  if (!parts.includes("dates")) return files;
  for (const calendar of [habits.calendar, "gregory", ...calendars])
    files[`dates ${calendar}`] = ["dates", tag, calendar];
  if (parts.includes("date-ranges")) files["date ranges"] = ["dateRanges", tag];
  if (parts.includes("generic-zones")) files["generic zones"] = ["genericZones", tag];
  return files;
}

/**
 * The files that belong to no one locale.
 * @param {Job[]} jobs Those of the locales. @param {Wish[]} wishes
 */
export function sharedJobs(jobs, [{ parts }]) {
  /** @type {Record<string, Job>} */
  const files = { tags: ["tags"] };
  if (parts.includes("places")) files.places = ["places"];
  if (parts.includes("zones")) files["zone-groups"] = ["zoneGroups"];
  if (parts.includes("collation")) files["collation-root"] = ["collation"];
  for (const [collector, , calendar] of jobs) {
    if (collector === "dates" && !isGregorian(calendar)) files[`calendar-${calendar}`] = ["calendarTable", calendar];
  }
  return files;
}
