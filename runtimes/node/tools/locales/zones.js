// What a locale calls time zones. Zones share names in groups, which CLDR calls metazones, so only one of each is
// asked.

import { cldr, tabulate } from "./common.js";

/** @import { GenericZoneNames, ZoneGroups, ZoneNames } from "../../src/intl/tables.js" */

/** These have names beside their group's. */
const SPECIAL_ZONES = ["Europe/London", "Europe/Dublin", "Pacific/Honolulu"];
const LAST_YEAR = 2026;
const GENERIC_TIME = Date.UTC(LAST_YEAR, 0, 15);
/** Whole hours, minutes and seconds, east and then west, and none. Digits are replaced by letters. */
const OFFSET_SAMPLES = /** @type {const} */ ([
  ["Etc/GMT-5", 2020, { 5: "h" }],
  ["Asia/Kathmandu", 2020, { 5: "h", 45: "m" }],
  ["Asia/Kathmandu", 1900, { 5: "h", 41: "m", 16: "s" }],
  ["Etc/GMT+5", 2020, { 5: "h" }],
  ["Pacific/Marquesas", 2020, { 9: "h", 30: "m" }],
  ["America/New_York", 1850, { 4: "h", 56: "m", 2: "s" }],
  ["UTC", 2020, {}],
]);

/** @returns {ZoneGroups} */
export function zoneGroups() {
  /** @type {ZoneGroups} */
  const groups = { UTC: [[null, "UTC"]] };
  /** @param {string} zone @param {object} node */
  function visit(zone, node) {
    if (!Array.isArray(node))
      return Object.entries(node).forEach(([name, inner]) => visit(zone ? `${zone}/${name}` : name, inner));
    const timeOf = (/** @type {string} */ text) => Date.parse(`${text.replace(" ", "T")}Z`);
    /** @type {ZoneGroups[string]} */
    const periods = (groups[zone] = []);
    for (const { _mzone, _from = "1970-01-01 00:00", _to } of node.map((entry) => entry.usesMetazone)) {
      if (periods.at(-1)?.[0] !== timeOf(_from)) periods.push([timeOf(_from), ""]);
      periods.push([_to ? timeOf(_to) : null, SPECIAL_ZONES.includes(zone) ? `${_mzone} ${zone}` : _mzone]);
    }
  }
  visit("", cldr("supplemental/metaZones").metaZones.metazoneInfo.timezone);
  return groups;
}

/** @type {Map<string, [zone: string, time: number][]> | undefined} */
let examples;

/** For each group, a zone and time in standard time, and another in daylight time if there is one. */
function findExamples() {
  /** @type {NonNullable<typeof examples>} */
  const found = new Map();
  const known = new Set(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  const times = Array.from({ length: 2 * (LAST_YEAR - 1969) }, (_, half) => Date.UTC(LAST_YEAR, 6 - 6 * half, 15));
  for (const [zone, periods] of Object.entries(zoneGroups()).filter(([name]) => known.has(name))) {
    const english = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "long", hour: "numeric" });
    for (const time of times) {
      const group = periods.find(([until]) => until === null || time < until)?.[1];
      const name = english.format(time);
      if (!group || /GMT[+-]/.test(name)) continue;
      const both = found.get(group) ?? [];
      both[Number(/Summer|Daylight|Irish/.test(name))] ??= [zone, time];
      found.set(group, both);
    }
  }
  return found;
}

/**
 * @param {string} locale
 * @returns {ZoneNames}
 */
export function zones(locale) {
  examples ??= findExamples();
  const nameOf = namer(locale);
  const offsets = tabulate(["long", "short"], (width) =>
    OFFSET_SAMPLES.map(([zone, year, letters]) => {
      const letter = (/** @type {string} */ digits) => Object(letters)[Number(digits)]?.repeat(digits.length);
      return nameOf(zone, `${width}Offset`, Date.UTC(year, 0)).replace(/\d+/g, (digits) =>
        letter(digits) ? `{${letter(digits)}}` : digits,
      );
    }),
  );
  const names = [...examples].map(([group, both]) => [
    group,
    ["long", "short"].flatMap((width) =>
      [both[0], both[1]].map((example) => {
        const name = example ? nameOf(example[0], width, example[1]) : "";
        return /[+−-]\u200e?\d/.test(name) ? "" : name;
      }),
    ),
  ]);
  return { offsets, names: Object.fromEntries(names) };
}

/**
 * @param {string} locale
 * @returns {GenericZoneNames}
 */
export function genericZones(locale) {
  const nameOf = namer(locale);
  const both = (/** @type {string} */ zone) =>
    ["longGeneric", "shortGeneric"].map((style) => {
      const name = nameOf(zone, style, GENERIC_TIME);
      return name === nameOf(zone, style, Date.UTC(LAST_YEAR, 6, 15)) ? name : null;
    });
  return { time: GENERIC_TIME, names: tabulate(["UTC", ...Intl.supportedValuesOf("timeZone")], both) };
}

/** @param {string} locale */
function namer(locale) {
  /** @type {Map<string, Intl.DateTimeFormat>} */
  const formats = new Map();
  return (/** @type {string} */ timeZone, /** @type {string} */ timeZoneName, /** @type {number} */ time) => {
    const options = Object({ timeZone, timeZoneName, calendar: "gregory", numberingSystem: "latn" });
    const format = formats.get(timeZone + timeZoneName) ?? new Intl.DateTimeFormat(locale, options);
    formats.set(timeZone + timeZoneName, format);
    return format.formatToParts(time).find((part) => part.type === "timeZoneName")?.value ?? "";
  };
}
