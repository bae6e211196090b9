// The key under which a date pattern is collected and, by src/intl, looked up.

const FIELDS = ["weekday", "era", "year", "month", "day", "dayPeriod", "hour", "minute", "second", "timeZoneName"];
const OPTIONS = [...FIELDS, "dateStyle", "timeStyle", "hourCycle", "cycleInTag"];
const VALUES = `numeric 2-digit narrow short medium long full shortOffset longOffset shortGeneric longGeneric
  h11 h12 h23 h24`.split(/\s+/);

/** The character of a pattern that stands for its table's first field. */
export const FIRST_FIELD = 0xe000;

/** @param {Record<string, unknown>} options */
export function dateKey(options) {
  let key = "";
  for (const name of OPTIONS) {
    const value = options[name];
    key += value === undefined ? "-" : VALUES.indexOf(String(value)).toString(16);
  }
  return key;
}
