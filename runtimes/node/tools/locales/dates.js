// A locale's date patterns, found by formatting a few telling times with each set of options.

import { DAY_MS, calendarTable, isGregorian, valuesAt } from "./calendars.js";
import { Pool, tabulate } from "./common.js";
import { FIRST_FIELD, dateKey } from "./date-key.js";
import { DATE_SHAPES } from "./date-shapes.js";

/** @import { DateField, DateTable } from "../../src/intl/tables.js" */
/** @typedef {{ time: number, values: Record<string, string | number> }} Sample */

/** Their numbers have one digit, which shows padding. The second is in the first year of a Japanese era. */
const TELLING = [Date.UTC(2003, 1, 4, 5, 6, 7), Date.UTC(2019, 4, 8, 19, 8, 9)];
const HOUR_MS = 3_600_000;
const CLOCK_FIELDS = ["hour", "minute", "second"];
/** The month decides how a time is joined to a date. */
const JOINED_DATES = [{ month: "numeric" }, { month: "short" }, { month: "long" }, { month: "long", weekday: "long" }];

/**
 * @param {string} locale @param {string} calendar
 * @returns {DateTable}
 */
export function dates(locale, calendar) {
  const samples = samplesOf(calendar);
  const telling = isGregorian(calendar) ? TELLING : [...TELLING, ...samples.slice(-1).map(({ time }) => time)];
  const told = telling.map((time) => ({ time, values: valuesAt(calendar, time) }));
  const shortZone = shortZoneName(locale);
  /** @type {Pool<DateField>} */
  const fields = new Pool();
  /** @type {Pool<string>} */
  const patterns = new Pool();

  /** @param {Record<string, unknown>} shape */
  function patternOf(shape) {
    const format = formatter(locale, calendar, shape);
    if (isGregorian(calendar) && hasWeekYear(format)) return "";
    const widths = /** @type {Record<string, string | undefined>} */ (Object(format.resolvedOptions()));
    const texts = telling.map((time) => format.formatToParts(time));
    const pieces = (texts[0] ?? []).map(({ type, value }, position) => {
      if (type === "literal") return value;
      const seen = texts.map((parts) => parts[position]?.value ?? "");
      const width = type === "timeZoneName" ? (value === shortZone ? "short" : "long") : widths[type];
      const describe = () => {
        const padded = told.some(
          ({ values }, index) =>
            seen[index] !== plain(values[type], false) && seen[index] === plain(values[type], true),
        );
        const field = { type, width, padded: padded || undefined };
        if (type === "timeZoneName" || CLOCK_FIELDS.includes(type)) return field;
        return { ...field, names: namesOf(field, samples, (time) => format.formatToParts(time)[position]?.value) };
      };
      return String.fromCharCode(FIRST_FIELD + fields.indexOf([type, width, ...seen].join(), describe));
    });
    return pieces.join("");
  }

  const clock = { hour: "numeric", minute: "numeric", second: "numeric", hourCycle: "h23" };
  const joiners = JOINED_DATES.map((month) => {
    const day = { ...month, year: "numeric", day: "numeric" };
    return patternOf({ ...day, ...clock })
      .replace(patternOf(day), "{1}")
      .replace(patternOf(clock), "{0}");
  });
  const shapes = DATE_SHAPES.flatMap((shape) => {
    const pattern = patternOf(shape);
    return pattern ? [[dateKey(shape), patterns.indexOf(pattern, () => pattern)]] : [];
  });
  const decimals = tabulate(["latn", "arab", "arabext"], (numberingSystem) => {
    const parts = formatter(locale, calendar, {
      second: "numeric",
      fractionalSecondDigits: 1,
      numberingSystem,
    }).formatToParts(0);
    return parts[parts.findIndex((part) => part.type === "second") + 1]?.value;
  });
  return { fields: fields.values, patterns: patterns.values, shapes: Object.fromEntries(shapes), joiners, decimals };
}

/** @param {string} locale @param {string} calendar @param {Record<string, unknown>} shape */
export function formatter(locale, calendar, shape) {
  const tag = shape.cycleInTag ? `${locale}-u-hc-${shape.cycleInTag}` : locale;
  return new Intl.DateTimeFormat(tag, { calendar, timeZone: "UTC", numberingSystem: "latn", ...shape });
}

/** @param {string} locale */
export function shortZoneName(locale) {
  const parts = formatter(locale, "gregory", { timeZoneName: "short" }).formatToParts(0);
  return parts.find((part) => part.type === "timeZoneName")?.value;
}

/**
 * A few patterns have the year of the week by mistake, and asking V8 for their parts ends the process.
 * @param {Intl.DateTimeFormat} format
 */
export function hasWeekYear(format) {
  return format.format(Date.UTC(2018, 11, 31)).includes("19") || format.format(Date.UTC(2022, 0, 1)).includes("21");
}

/** @param {string | number | undefined} value @param {boolean | undefined} padded */
export function plain(value, padded) {
  return padded && typeof value === "number" ? String(value % 100).padStart(2, "0") : String(value);
}

/**
 * What the field says where that is not its plain value.
 * @param {DateField} field @param {Sample[]} samples @param {(time: number) => string | undefined} textAt
 */
function namesOf({ type, padded }, samples, textAt) {
  const distinct = new Map(samples.map(({ time, values }) => [values[type], time]));
  const names = [...distinct].flatMap(([value, time]) => {
    const text = textAt(time);
    return text === plain(value, padded) || (type === "year" && Number(value) < 1) ? [] : [[value, text]];
  });
  return names.length > 0 ? Object.fromEntries(names) : undefined;
}

/** @type {Map<string, Sample[]>} */
const samplesByCalendar = new Map();

/**
 * Times that between them have every value of every field that may have a name. The last is the first day of a month.
 * @param {string} calendar
 */
function samplesOf(calendar) {
  const known = samplesByCalendar.get(calendar);
  if (known) return known;
  const start = Date.UTC(2021, 0, 1);
  const hours = Array.from({ length: 24 }, (_, hour) => start + (hour + 0.51) * HOUR_MS);
  const days = Array.from({ length: isGregorian(calendar) ? 7 : 400 }, (_, day) => start + day * DAY_MS);
  const months = isGregorian(calendar)
    ? [Date.UTC(-100, 0), ...Array.from({ length: 12 }, (_, month) => Date.UTC(2021, month))]
    : calendarTable(calendar).map(([day]) => day * DAY_MS);
  const samples = [start + 12 * HOUR_MS, ...hours, ...days, ...months].map((time) => ({
    time,
    values: valuesAt(calendar, time),
  }));
  samplesByCalendar.set(calendar, samples);
  return samples;
}
