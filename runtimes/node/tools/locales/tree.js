// Decides which tables a program gets, and lays them out for src/intl/data.ts.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { isGregorian } from "./calendars.js";
import { resultOf, runJobs } from "./jobs.js";

/** @import { Listing, Tags } from "../../src/intl/tables.ts" */
/** @import { Job } from "./jobs.js" */
/** @typedef {ReturnType<typeof import("./tags.js").localesOf>} Locales */

/** A tool often takes the locale as an argument, so it gets these without naming them. docs/javascript-locales.md lists them. */
const DEFAULT_LOCALES = `en en-AU en-CA en-GB en-IN en-SG zh zh-HK zh-TW ja ko ar ar-EG ar-SA cs da de de-AT de-CH el es es-419
  es-MX es-US fi fr fr-CA he hi hu id it ms nb nl no pl pt pt-PT ro ru sv th tr uk vi`.split(/\s+/);
/** These and the named locales also get what few programs use: ranges of dates, and the variants that the source names. */
const THOROUGH_LOCALES = ["en", "zh"];

/**
 * @param {string[]} needs
 * @param {string} cache
 * @param {string} folder
 */
export async function writeTree(needs, cache, folder) {
  const named = (/** @type {string} */ kind) => needs.filter((need) => need.startsWith(`${kind}:`)).map((need) => need.slice(kind.length + 1));
  const read = (/** @type {Job} */ job) => readFileSync(resultOf(cache, job));
  const write = (/** @type {string} */ name, /** @type {string | Buffer} */ content) => writeFileSync(join(folder, name), content);
  await runJobs(cache, [["tags"]]);
  /** @type {Tags} */
  const { languages, values } = JSON.parse(String(read(["tags"])));
  const real = (/** @type {string} */ kind, /** @type {string[]} */ all = []) => named(kind).filter((name) => all.includes(name));
  /** @type {Wishes} */
  const wishes = {
    parts: [...named("part"), ...named("extra")],
    calendars: real("calendar", values.calendar),
    numberings: real("numbering", values.numberingSystem),
    collations: real("collation", [...(values.collation ?? []), "search"]),
  };

  const languageOf = (/** @type {string} */ tag) => tag.replace(/-.*/, "");
  const thorough = [...THOROUGH_LOCALES, ...Intl.getCanonicalLocales(named("locale"))];
  const wanted = [...DEFAULT_LOCALES, ...thorough].filter((tag) => languages.includes(languageOf(tag)));
  const chosen = [...new Set(wanted.map(languageOf))];
  await runJobs(cache, chosen.map((language) => ["localesOf", language]));
  const plans = chosen.map((language) => plan(JSON.parse(String(read(["localesOf", language]))), wanted, thorough, wishes));
  const shared = sharedJobs(plans, wishes);
  const jobs = [...Object.values(shared), ...plans.flatMap((tags) => Object.values(tags).flatMap(({ files }) => Object.values(files)))];
  await runJobs(cache, jobs);

  mkdirSync(folder, { recursive: true });
  for (const [name, job] of Object.entries(shared)) write(name, read(job));
  /** Many locales have equal tables, so each is named by its content. @type {Map<string, string | undefined>} */
  const stored = new Map();
  const store = (/** @type {Job} */ job) => {
    if (!stored.has(job.join())) {
      const content = read(job);
      const name = `${job[0]}-${createHash("sha256").update(content).digest("hex").slice(0, 8)}`;
      if (content.length > 0) write(name, content);
      stored.set(job.join(), content.length > 0 ? name : undefined);
    }
    return stored.get(job.join());
  };
  for (const [index, language] of chosen.entries()) {
    write(`language-${language}`, JSON.stringify(plans[index], (_, value) => (Array.isArray(value) ? store(/** @type {Job} */ (value)) : value)));
  }
}

/** @typedef {{ parts: string[], calendars: string[], numberings: string[], collations: string[] }} Wishes */
/** @typedef {Record<string, Omit<Listing, "files"> & { files: Record<string, Job> }>} Plan */

/**
 * The listings of one language, with a job in place of each file.
 * @param {Locales} locales @param {string[]} wanted @param {string[]} thorough @param {Wishes} wishes
 * @returns {Plan}
 */
function plan(locales, wanted, thorough, wishes) {
  const twinsOf = (/** @type {string[]} */ tags) => new Set(tags.map((tag) => lookUp(locales, tag)?.twin));
  const [wantedTwins, thoroughTwins] = [twinsOf(wanted), twinsOf(thorough)];
  const firstWith = (/** @type {"twin" | "order"} */ key, /** @type {string} */ value) => Object.keys(locales).find((tag) => locales[tag][key] === value) ?? "";
  const listings = Object.entries(locales).map(([tag, { habits, twin, order, collator, plurals }]) => {
    const isThorough = thoroughTwins.has(twin);
    /** @type {Record<string, Job>} */
    const files = wantedTwins.has(twin) ? formatJobs(firstWith("twin", twin), habits, isThorough, wishes) : {};
    if (plurals && wishes.parts.includes("plurals")) files.plurals = ["plurals", plurals];
    if (collator && wishes.parts.includes("collation")) {
      files["collation default"] = ["collation", firstWith("order", order), "default"];
      for (const type of isThorough ? wishes.collations : []) files[`collation ${type}`] = ["collation", firstWith("twin", twin), type];
    }
    return [tag, { files, collator, plurals, habits: wantedTwins.has(twin) ? habits : undefined }];
  });
  return Object.fromEntries(listings);
}

/** @param {Locales} locales @param {string} tag @returns {Locales[string] | undefined} */
function lookUp(locales, tag) {
  return locales[tag] ?? (tag.includes("-") ? lookUp(locales, tag.slice(0, tag.lastIndexOf("-"))) : undefined);
}

/**
 * @param {string} tag @param {Locales[string]["habits"]} habits @param {boolean} isThorough @param {Wishes} wishes
 */
function formatJobs(tag, habits, isThorough, { parts, calendars, numberings }) {
  /** @type {Record<string, Job>} */
  const files = {};
  for (const part of parts.filter((name) => ["zones", "relative", "lists", "names"].includes(name))) files[part] = [part, tag];
  for (const part of parts.filter((name) => ["numbers", "currencies", "units"].includes(name))) {
    for (const system of [habits.numberingSystem, "latn", ...(isThorough ? numberings : [])]) {
      files[`${part} ${system}`] = [part, `${tag}-u-nu-${system}`];
    }
  }
  if (!parts.includes("dates")) return files;
  for (const calendar of [habits.calendar, "gregory", ...(isThorough ? calendars : [])]) {
    files[`dates ${calendar}`] = ["dates", tag, calendar];
  }
  if (isThorough && parts.includes("date-ranges")) files["date ranges"] = ["dateRanges", tag];
  if (isThorough && parts.includes("generic-zones")) files["generic zones"] = ["genericZones", tag];
  return files;
}

/**
 * The files that belong to no one locale.
 * @param {Plan[]} plans @param {Wishes} wishes
 */
function sharedJobs(plans, { parts }) {
  /** @type {Record<string, Job>} */
  const files = { tags: ["tags"] };
  if (parts.includes("places")) files.places = ["places"];
  if (parts.includes("zones")) files["zone-groups"] = ["zoneGroups"];
  if (parts.includes("collation")) files["collation-root"] = ["collation"];
  const jobs = plans.flatMap((tags) => Object.values(tags).flatMap((listing) => Object.values(listing.files)));
  for (const [collector, , calendar = ""] of jobs) {
    if (collector === "dates" && !isGregorian(calendar)) files[`calendar-${calendar}`] = ["calendarTable", calendar];
  }
  return files;
}
