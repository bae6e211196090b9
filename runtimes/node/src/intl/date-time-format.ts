import { localZone } from "../time/zones";
import { Cache } from "./cache";
import { dateParts, fieldText, momentOf } from "./date-fields";
import { type DateStyle, type Purpose, readDateStyle } from "./date-options";
import { dateRangeParts } from "./date-ranges";
import { Options, defined } from "./options";
import { type Part, textOf } from "./parts";

const MAX_TIME = 8.64e15;
const REPORTED_FIELDS = "weekday era year month day dayPeriod hour minute second".split(" ");

const plainStyles = { all: new Cache<DateStyle>(), date: new Cache<DateStyle>(), time: new Cache<DateStyle>() };

/** What `toLocaleString` and its two kin give. */
export function dateText(
  time: number,
  locales: unknown,
  given: unknown,
  purpose: Exclude<Purpose, "any">,
  caller: string,
): string {
  const read = () => readDateStyle(locales, new Options(given, caller), purpose);
  return format(plainStyles[purpose].ifPlain(locales, given, read), time);
}

function format(style: DateStyle, time: number): string {
  const moment = momentOf(style, time);
  let text = "";
  for (const piece of style.pieces) text += typeof piece === "string" ? piece : fieldText(style, piece, moment);
  // V8 keeps this narrow space only in parts and ranges.
  return text.replaceAll("\u202f", " ");
}

function timeOf(value: unknown): number {
  const time = value === undefined ? Date.now() : Math.trunc(+(value as number));
  if (!(Math.abs(time) <= MAX_TIME)) throw new RangeError("Invalid time value");
  return time;
}

export class DateTimeFormat {
  #style: DateStyle;
  #format: ((date?: unknown) => string) | undefined;

  constructor(locales?: unknown, given?: unknown) {
    this.#style = readDateStyle(locales, new Options(given, "Intl.DateTimeFormat"), "any");
    this.#style.zone ??= localZone();
  }

  resolvedOptions(): object {
    const { locale, calendar, numberingSystem, zone, hourCycle, cycleInTag, shape, pieces } = this.#style;
    const { dateStyle, timeStyle, fractionalSecondDigits, timeZoneName } = shape;
    const fields = dateStyle || timeStyle ? [] : pieces.filter((piece) => typeof piece !== "string");
    const widths = REPORTED_FIELDS.map((name) => [name, fields.find(({ type }) => type === name)?.width]);
    return {
      locale: locale.describe({ ca: calendar, nu: numberingSystem, hc: cycleInTag }),
      ...{ calendar, numberingSystem, timeZone: zone?.id },
      ...((shape.hour || timeStyle) && { hourCycle, hour12: hourCycle === "h11" || hourCycle === "h12" }),
      ...defined(Object.fromEntries(widths) as object),
      ...defined({
        fractionalSecondDigits: Number(fractionalSecondDigits) || undefined,
        timeZoneName,
        dateStyle,
        timeStyle,
      }),
    };
  }

  formatToParts(date?: unknown): Part[] {
    return dateParts(this.#style, this.#style.pieces, momentOf(this.#style, timeOf(date)));
  }

  get format(): (date?: unknown) => string {
    return (this.#format ??= (date) => format(this.#style, timeOf(date)));
  }

  formatRange(start: unknown, end: unknown): string {
    const parts = this.formatRangeToParts(start, end);
    return parts.every(({ source }) => source === "shared") ? this.format(start) : textOf(parts);
  }

  formatRangeToParts(start: unknown, end: unknown): Part[] {
    if (start === undefined || end === undefined) throw new TypeError("Invalid time value");
    return dateRangeParts(this.#style, timeOf(start), timeOf(end));
  }
}
