// Finds the pattern for a set of options. Those of tools/locales/date-shapes.js are in the table, and the rest are
// composed from them as ICU does it.

import { FIRST_FIELD, dateKey } from "../../tools/locales/date-key.js";
import { refuse } from "../refusals";
import type { DateField, DateTable } from "./tables";

/** The options that decide a pattern. */
export type Shape = Record<string, string | undefined>;
export type Piece = string | DateField;

export function piecesFor(table: DateTable, shape: Shape, numberingSystem: string): Piece[] {
  const { era, second, fractionalSecondDigits: digits } = shape;
  const fraction = { type: "fractionalSecond", width: digits };
  if (digits && Object.keys(shape).length === 1) return [fraction];
  const pattern = findPattern(table, {
    ...shape,
    era: era && "short",
    dayPeriod: shape.hourCycle === "h23" || shape.hourCycle === "h24" ? undefined : shape.dayPeriod,
  });
  if (pattern === undefined || (digits && !second) || (era && !shape.year)) throw unusual("a date", shape);

  return piecesOf(table, pattern).flatMap((piece) => {
    if (typeof piece === "string") return piece;
    if (piece.type === "era" && era && era !== "short") return eraField(table, era) ?? piece;
    if (piece.type === "second" && digits)
      return [piece, table.decimals[numberingSystem] ?? table.decimals.latn, fraction];
    return piece;
  });
}

export function unusual(what: string, shape: Shape): Error {
  const options = Object.keys(shape).filter((name) => shape[name] && name !== "hourCycle");
  return refuse(`formatting ${what} with these ${options.join(", ")} together`, "ask for fewer fields at once");
}

export function piecesOf({ fields }: DateTable, pattern: string): Piece[] {
  const texts = pattern.split(/([\ue000-\uefff])/);
  return texts.map((text, index) => (index % 2 ? fields[text.charCodeAt(0) - FIRST_FIELD] : text)).filter(Boolean);
}

function lookUp({ patterns, shapes }: DateTable, shape: Shape): string | undefined {
  return patterns[shapes[dateKey(shape)]];
}

function findPattern(table: DateTable, shape: Shape): string | undefined {
  const whole = lookUp(table, shape);
  if (whole !== undefined) return whole;
  const { weekday, era, year, month, day, ...clock } = shape;
  const date = lookUp(table, { weekday, era, year, month, day });
  const time =
    clock.dayPeriod || clock.hour || clock.minute || clock.second
      ? lookUp(table, clock)
      : clock.timeZoneName && loneZone(table);
  if (date === undefined || time === undefined) return undefined;
  const joiner = table.joiners[month === "long" ? (weekday ? 3 : 2) : month === "short" ? 1 : 0];
  return joiner.replace("{1}", date).replace("{0}", time);
}

function loneZone({ fields }: DateTable): string {
  return String.fromCharCode(FIRST_FIELD + fields.findIndex(({ type }) => type === "timeZoneName"));
}

function eraField(table: DateTable, era: string): Piece | undefined {
  const pieces = piecesOf(table, lookUp(table, { era, year: "numeric" }) ?? "");
  return pieces.find((piece) => typeof piece !== "string" && piece.type === "era");
}
