// Calendars other than the Gregorian, as tables of their months.

/** @import { CalendarTable } from "../../src/intl/tables.js" */

export const DAY_MS = 86_400_000;
const [FIRST_DAY, END_DAY] = [Date.UTC(1900, 0), Date.UTC(2101, 0)].map((time) => time / DAY_MS);

/** @type {Map<string, CalendarTable>} */
const tables = new Map();

/** @param {string} calendar */
export function isGregorian(calendar) {
  return calendar === "gregory" || calendar === "iso8601";
}

/** @param {string} calendar */
export function calendarTable(calendar) {
  const table = tables.get(calendar) ?? collect(calendar);
  tables.set(calendar, table);
  return table;
}

/** @param {string} calendar */
function collect(calendar) {
  const format = new Intl.DateTimeFormat("en", {
    calendar,
    timeZone: "UTC",
    era: "short",
    year: "numeric",
    month: "long",
    day: "numeric",
  });
  /** @returns {CalendarTable[number]} */
  const rowAt = (/** @type {number} */ start) => {
    const fields = Object.fromEntries(format.formatToParts(start * DAY_MS).map((part) => [part.type, part.value]));
    return [start, Number(fields.day), fields.era ?? "", Number(fields.relatedYear ?? fields.year), fields.month ?? ""];
  };
  const rows = [rowAt(FIRST_DAY)];
  for (let row = rows[0]; row[0] < END_DAY; row = rows[rows.length - 1]) {
    const [start, firstDay, ...rest] = row;
    const continues = (/** @type {number} */ days) =>
      rowAt(start + days)
        .slice(1)
        .join() === [firstDay + days, ...rest].join();
    let days = continues(27) ? 28 : 1;
    while (continues(days)) days++;
    rows.push(rowAt(start + days));
  }
  if (calendar !== "hebrew") return rows;
  // Its months have other numbers in a leap year.
  const leapYears = new Set(rows.filter((row) => row[4] === "Adar I").map((row) => row[3]));
  return rows.map((row) => /** @type {typeof row} */ (row.with(4, leapYears.has(row[3]) ? `${row[4]}+` : row[4])));
}

/**
 * What a date field is looked up by, for each type of field, as src/intl/date-fields.ts has it.
 * @param {string} calendar @param {number} time
 * @returns {Record<string, string | number>}
 */
export function valuesAt(calendar, time) {
  const date = new Date(time);
  const [hour, minute, second] = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()];
  const clock = {
    weekday: date.getUTCDay(),
    dayPeriod: time % DAY_MS === DAY_MS / 2 ? 24 : hour,
    hour,
    minute,
    second,
  };
  if (isGregorian(calendar)) {
    const year = date.getUTCFullYear();
    return { ...clock, era: Number(year > 0), year, month: date.getUTCMonth() + 1, day: date.getUTCDate() };
  }
  const days = Math.floor(time / DAY_MS);
  const [start = 0, firstDay = 0, era = "", year = 0, month = ""] =
    calendarTable(calendar).findLast((row) => row[0] <= days) ?? [];
  return { ...clock, era, year, relatedYear: year, yearName: year, month, day: firstDay + days - start };
}
