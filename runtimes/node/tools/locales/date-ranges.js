// A locale's patterns for ranges of dates, in terms of the fields of its single dates.

import { DAY_MS, valuesAt } from "./calendars.js";
import { Pool } from "./common.js";
import { FIRST_FIELD, dateKey } from "./date-key.js";
import { RANGE_SHAPES } from "./date-shapes.js";
import { dates, formatter, hasWeekYear, plain, shortZoneName } from "./dates.js";

/** @import { DateField, DateRangeTable } from "../../src/intl/tables.js" */

const HOUR_MS = 3_600_000;
/** Each changes one more field: the year, month, day, half of the day, hour, minute and second. */
const STEPS = [457 * DAY_MS, 31 * DAY_MS, DAY_MS, 12 * HOUR_MS, HOUR_MS, 60_000, 1000];
/** Between them, their months tell every list of names from the others. */
const STARTS = [1, 3, 4, 8].map((month) => Date.UTC(2003, month, 4, 5, 6, 7));
const SOURCES = ["startRange", "endRange", "shared"];

/**
 * @param {string} locale
 * @returns {DateRangeTable}
 */
export function dateRanges(locale) {
  const { fields } = dates(locale, "gregory");
  const shortZone = shortZoneName(locale);
  /** @type {Pool<string>} */
  const patterns = new Pool();

  /**
   * @param {Intl.DateTimeFormat} format @param {number} step
   * @returns {number | undefined} Nothing if it has a field that no single date does.
   */
  function rangePattern(format, step) {
    const texts = STARTS.map((start) => format.formatRangeToParts(start, start + step));
    if (texts[0].every(({ source }) => source === "shared")) return -1;
    const isHourPadded = texts[0].some(({ type, value }) => type === "hour" && value.startsWith("0"));
    let pattern = "";
    for (const [position, { type, value, source }] of texts[0].entries()) {
      const fits = (/** @type {DateField} */ field) => {
        if (type === "timeZoneName") return (field.width === "short") === (value === shortZone);
        if (type === "hour") return Boolean(field.padded) === isHourPadded;
        return STARTS.every((start, index) => {
          const key = valuesAt("gregory", source === "endRange" ? start + step : start)[type];
          return texts[index][position]?.value === (field.names?.[key] ?? plain(key, field.padded));
        });
      };
      const index = fields.findIndex((field) => field.type === type && fits(field));
      if (type !== "literal" && index < 0) return undefined;
      if (source !== texts[0][position - 1]?.source) pattern += `{${SOURCES.indexOf(source)}}`;
      pattern += type === "literal" ? value : String.fromCharCode(FIRST_FIELD + index);
    }
    return patterns.indexOf(pattern, () => pattern);
  }

  const shapes = RANGE_SHAPES.flatMap((shape) => {
    const format = formatter(locale, "gregory", shape);
    const found = hasWeekYear(format) ? [undefined] : STEPS.map((step) => rangePattern(format, step));
    return found.includes(undefined) ? [] : [[dateKey(shape), found]];
  });
  return { patterns: patterns.values, shapes: Object.fromEntries(shapes) };
}
