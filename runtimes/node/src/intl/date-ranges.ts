// Two times as a range, with what they have in common written once.

import { dateKey } from "../../tools/locales/date-key.js";
import { type Moment, dateParts, momentOf } from "./date-fields";
import type { DateStyle } from "./date-options";
import { piecesOf, unusual } from "./date-patterns";
import type { Part } from "./parts";
import type { DateRangeTable } from "./tables";

const SOURCES = ["startRange", "endRange", "shared"];

/** In the order of a range table's patterns. */
function fieldsOf({ era, year, month, day, hour, minute, second }: Moment): unknown[] {
  return [`${era} ${year}`, month, day, hour < 12, hour, minute, second];
}

export function dateRangeParts(style: DateStyle, from: number, to: number): Part[] {
  const { locale, shape, calendar, table } = style;
  const { shapes, patterns } = locale.table<DateRangeTable>("date ranges", ".formatRange");
  const choices = shapes[dateKey(shape)];
  const [start, end] = [momentOf(style, from), momentOf(style, to)];
  if (!choices || shape.fractionalSecondDigits || calendar !== "gregory" || start.era !== end.era) {
    throw unusual("a range of dates", { ...shape, calendar: calendar === "gregory" ? undefined : calendar });
  }
  const endFields = fieldsOf(end);
  const pattern = patterns[choices[fieldsOf(start).findIndex((value, index) => value !== endFields[index])]];
  if (pattern === undefined)
    return dateParts(style, style.pieces, start).map((part) => ({ ...part, source: "shared" }));
  return [...pattern.matchAll(/\{(\d)\}([^{]*)/g)].flatMap(([, index, text]) => {
    const source = SOURCES[Number(index)];
    return dateParts(style, piecesOf(table, text), source === "endRange" ? end : start).map((part) => ({
      ...part,
      source,
    }));
  });
}
