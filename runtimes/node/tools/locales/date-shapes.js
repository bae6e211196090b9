// The sets of options for which date patterns are collected. src/intl/date-patterns.ts composes the rest from them.

import { combinations } from "./common.js";

const DIGITS = ["numeric", "2-digit"];
const NUMERIC = [undefined, ...DIGITS];
const TEXT = ["long", "short", "narrow"];
const STYLES = [undefined, "full", "long", "medium", "short"];
const CYCLES = ["h11", "h12", "h23", "h24"];
const ZONES = [undefined, "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];

/** @param {Record<string, readonly unknown[]>} more */
const clocks = (more) => [
  ...combinations({ hour: DIGITS, hourCycle: CYCLES, ...more }),
  ...combinations({ hour: DIGITS, hourCycle: CYCLES, minute: DIGITS, second: NUMERIC, ...more }),
  ...combinations({ minute: NUMERIC, second: NUMERIC, ...more }),
];
const STYLED = [
  ...combinations({ dateStyle: STYLES.slice(1) }),
  ...combinations({ dateStyle: STYLES, timeStyle: STYLES.slice(1), hourCycle: [undefined, ...CYCLES] }),
];

/** Without any of these, a formatter would add a year, month and day. */
const SHOWN = ["weekday", "year", "month", "day", "dayPeriod", "hour", "minute", "second", "dateStyle", "timeStyle"];
const showsSomething = (/** @type {Record<string, unknown>} */ shape) => SHOWN.some((name) => shape[name]);

export const DATE_SHAPES = [
  ...combinations({
    weekday: [undefined, ...TEXT],
    era: [undefined, "short"],
    year: NUMERIC,
    month: [...NUMERIC, ...TEXT],
    day: NUMERIC,
  }),
  ...combinations({ era: TEXT, year: ["numeric"] }),
  ...clocks({ timeZoneName: ZONES }),
  ...clocks({ weekday: TEXT }),
  ...clocks({ dayPeriod: TEXT }).filter((shape) => shape.hourCycle !== "h23" && shape.hourCycle !== "h24"),
  ...STYLED,
  ...combinations({ dateStyle: STYLES, timeStyle: STYLES.slice(1), cycleInTag: CYCLES }),
].filter(showsSomething);

const RANGE_CLOCKS = { hour: DIGITS, hourCycle: ["h12", "h23"], minute: DIGITS, second: [undefined, "numeric"] };
const RANGE_DAYS = {
  weekday: [undefined, "short", "long"],
  year: [undefined, "numeric"],
  month: [...DIGITS, "short", "long"],
};

export const RANGE_SHAPES = [
  ...combinations({ weekday: [undefined, ...TEXT], year: NUMERIC, month: [...NUMERIC, ...TEXT], day: NUMERIC }),
  ...clocks({ timeZoneName: [undefined, "short"] }).filter((shape) => shape.hourCycle !== "h24"),
  ...combinations({ ...RANGE_DAYS, day: ["numeric"], ...RANGE_CLOCKS }),
  ...STYLED,
].filter(showsSomething);
