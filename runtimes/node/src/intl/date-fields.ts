// Splits a time into the values of its fields, and writes each.

import { refuse } from "../refusals";
import { type Zone, localZone, offsetAt } from "../time/zones";
import { sharedTable } from "./data";
import type { DateStyle } from "./date-options";
import type { Piece } from "./date-patterns";
import type { Part } from "./parts";
import type { CalendarTable, DateField } from "./tables";
import { zoneName } from "./zone-names";

const DAY_MS = 86_400_000;
const DAYS_IN_400_YEARS = 146_097;
const NOON = 24;

export interface Moment {
  time: number;
  zone: Zone;
  era: number | string;
  year: number;
  month: number | string;
  day: number;
  weekday: number;
  hour: number;
  minute: number;
  second: number;
  millisecond: number;
}

export function momentOf(style: DateStyle, time: number): Moment {
  const zone = style.zone ?? localZone();
  const wall = time + offsetAt(zone, time) * 1000;
  const days = Math.floor(wall / DAY_MS);
  // The calendar repeats every 400 years. This keeps the last day that a `Date` can hold in range.
  const cycles = Math.trunc(days / DAYS_IN_400_YEARS);
  const date = new Date(wall - cycles * DAYS_IN_400_YEARS * DAY_MS);
  const year = date.getUTCFullYear() + 400 * cycles;
  const moment: Moment = {
    time,
    zone,
    era: year > 0 ? 1 : 0,
    year: year > 0 ? year : 1 - year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    weekday: date.getUTCDay(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    millisecond: date.getUTCMilliseconds(),
  };
  const isGregorian = style.calendar === "gregory" || style.calendar === "iso8601";
  return isGregorian ? moment : { ...moment, ...dayIn(style.calendar, days) };
}

function dayIn(calendar: string, days: number): Partial<Moment> {
  const rows = sharedTable<CalendarTable>(`calendar-${calendar}`, "DateTimeFormat");
  let index = -1;
  for (let step = 2 ** Math.floor(Math.log2(rows.length)); step >= 1; step /= 2) {
    if (rows[index + step]?.[0] <= days) index += step;
  }
  if (index < 0 || index === rows.length - 1) {
    throw refuse(`dates before 1900 or after 2100 in the ${calendar} calendar`, `pass calendar: "gregory"`);
  }
  const [start, firstDay, era, year, month] = rows[index];
  return { era, year, month, day: firstDay + days - start };
}

export function dateParts(style: DateStyle, pieces: Piece[], moment: Moment): Part[] {
  return pieces.map((piece) =>
    typeof piece === "string"
      ? { type: "literal", value: piece }
      : { type: piece.type, value: fieldText(style, piece, moment) },
  );
}

export function fieldText(style: DateStyle, field: DateField, moment: Moment): string {
  const { type, width, names } = field;
  if (type === "timeZoneName")
    return zoneName(style, style.shape.timeZoneName ?? width ?? "short", moment.zone, moment.time);
  if (type === "fractionalSecond")
    return style.localDigits(String(1000 + moment.millisecond).slice(1, 1 + Number(width)));
  const value = valueOf(style, type, moment);
  const name = names?.[value];
  if (name !== undefined)
    return style.numberingSystem !== "latn" && /^\d+$/.test(name) ? style.localDigits(name) : name;
  return style.localDigits(field.padded ? String(100 + ((value as number) % 100)).slice(1) : String(value));
}

function valueOf({ hourCycle, pieces }: DateStyle, type: string, moment: Moment): number | string {
  const { hour } = moment;
  if (type === "hour") {
    if (hourCycle === "h23" || hourCycle === "h11") return hourCycle === "h23" ? hour : hour % 12;
    return hourCycle === "h24" ? hour || 24 : hour % 12 || 12;
  }
  if (type === "dayPeriod") {
    const isPastTheHour = (piece: Piece) =>
      typeof piece !== "string" && (piece.type === "minute" || piece.type === "second") && moment[piece.type] > 0;
    return hour === 12 && !pieces.some(isPastTheHour) ? NOON : hour;
  }
  return type === "relatedYear" || type === "yearName" ? moment.year : moment[type as "day"];
}
