// Reads the options of `DateTimeFormat`, and finds the data that they select.

import { type Zone, findZone, fixedZone } from "../time/zones";
import { tagTable } from "./data";
import { type Piece, type Shape, piecesFor } from "./date-patterns";
import { type ResolvedLocale, resolveLocale } from "./locales";
import { type Options, WIDTHS } from "./options";
import { digitsOf } from "./parts";
import type { DateTable, HourCycle } from "./tables";

const DIGITS = ["2-digit", "numeric"];
const STYLES = ["full", "long", "medium", "short"];
const HOUR_CYCLES: HourCycle[] = ["h11", "h12", "h23", "h24"];
const FIELD_CHOICES = Object.entries({
  ...{ weekday: WIDTHS, era: WIDTHS, year: DIGITS, month: [...DIGITS, ...WIDTHS], day: DIGITS },
  ...{ dayPeriod: WIDTHS, hour: DIGITS, minute: DIGITS, second: DIGITS },
  timeZoneName: ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"],
});
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];
/** ICU knows these besides the zone database's names. */
const JAVA_ZONES = new Map(
  Object.entries({
    ...{
      AET: "Australia/Sydney",
      BST: "Asia/Dhaka",
      CST: "America/Chicago",
      CTT: "Asia/Shanghai",
      ECT: "Europe/Paris",
    },
    ...{
      IST: "Asia/Kolkata",
      JST: "Asia/Tokyo",
      NST: "Pacific/Auckland",
      PST: "America/Los_Angeles",
      AST: "America/Anchorage",
    },
    ...{
      ACT: "Australia/Darwin",
      AGT: "America/Buenos_Aires",
      ART: "Africa/Cairo",
      BET: "America/Sao_Paulo",
      CAT: "Africa/Maputo",
    },
    ...{
      CNT: "America/St_Johns",
      EAT: "Africa/Nairobi",
      IET: "America/Indianapolis",
      MIT: "Pacific/Apia",
      NET: "Asia/Yerevan",
    },
    ...{
      PLT: "Asia/Karachi",
      PNT: "America/Phoenix",
      PRT: "America/Puerto_Rico",
      SST: "Pacific/Guadalcanal",
      VST: "Asia/Saigon",
    },
  }),
);

/** Who asks: the constructor, or `toLocaleString`, `toLocaleDateString` or `toLocaleTimeString`. */
export type Purpose = "any" | "all" | "date" | "time";

export interface DateStyle {
  locale: ResolvedLocale;
  calendar: string;
  numberingSystem: string;
  localDigits: (text: string) => string;
  /** None for the local one. */
  zone: Zone | undefined;
  hourCycle: HourCycle;
  /** If it is in force. */
  cycleInTag: HourCycle | undefined;
  shape: Shape;
  table: DateTable;
  pieces: Piece[];
}

export function readDateStyle(locales: unknown, options: Options, purpose: Purpose): DateStyle {
  const locale = resolveLocale(locales, "DateTimeFormat");
  const { habits, keywords } = locale;
  options.matcher();
  const isCalendar = (name?: string) => name && tagTable().values.calendar.includes(name);
  const calendar = [options.keyword("calendar"), keywords.ca].find(isCalendar) ?? habits.calendar;
  const numberingSystem = locale.numberingSystem(options.keyword("numberingSystem"));
  const isTwelve = options.flag("hour12");
  const named = options.choice("hourCycle", HOUR_CYCLES);
  const asked = isTwelve === undefined ? named : isTwelve ? habits.twelveHours : "h23";
  const cycleInTag = HOUR_CYCLES.find(
    (cycle) => cycle === keywords.hc && isTwelve === undefined && cycle === (named ?? cycle),
  );
  const hourCycle = asked ?? cycleInTag ?? habits.hourCycle;
  const zone = readZone(options.text("timeZone"));

  const shape = readShape(options, purpose);
  if (shape.timeStyle && cycleInTag) shape.cycleInTag = cycleInTag;
  else if (shape.hour || (shape.timeStyle && asked)) shape.hourCycle = hourCycle;
  const table = locale.table<DateTable>(
    `dates ${calendar}`,
    calendar === habits.calendar ? undefined : `calendar: "${calendar}"`,
  );
  const pieces = piecesFor(table, shape, numberingSystem);
  return {
    locale,
    calendar,
    numberingSystem,
    localDigits: digitsOf(numberingSystem),
    zone,
    hourCycle,
    cycleInTag,
    shape,
    table,
    pieces,
  };
}

function readZone(name: string | undefined): Zone | undefined {
  if (name === undefined) return undefined;
  const [, sign, hours, minutes = "00"] = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(name) ?? [];
  const seconds = (sign === "-" ? -60 : 60) * (60 * Number(hours) + Number(minutes));
  if (sign) return fixedZone(`${seconds ? sign : "+"}${hours}:${minutes}`, seconds);
  const zone = findZone(JAVA_ZONES.get(name.toUpperCase()) ?? name);
  if (!zone || zone.spelling === "Factory") throw new RangeError(`Invalid time zone specified: ${name}`);
  return zone;
}

function readShape(options: Options, purpose: Purpose): Shape {
  const shape: Shape = {};
  for (const [name, choices] of FIELD_CHOICES) {
    const value = options.choice(name, choices);
    if (value) shape[name] = value;
  }
  const fractionDigits = options.integer("fractionalSecondDigits", 1, 3);
  if (fractionDigits) shape.fractionalSecondDigits = String(fractionDigits);
  options.choice("formatMatcher", ["best fit", "basic"]);

  const [dateStyle, timeStyle] = [options.choice("dateStyle", STYLES), options.choice("timeStyle", STYLES)];
  if (dateStyle || timeStyle) {
    if (Object.keys(shape).length > 0) throw new TypeError("Invalid option : option");
    if (purpose === "date" && timeStyle) throw new TypeError("Invalid option : timeStyle");
    if (purpose === "time" && dateStyle) throw new TypeError("Invalid option : dateStyle");
    return { dateStyle, timeStyle };
  }
  const hasDate = purpose !== "time" && DATE_FIELDS.some((name) => shape[name]);
  if (hasDate || (purpose !== "date" && TIME_FIELDS.some((name) => shape[name]))) return shape;
  if (purpose !== "time") shape.year = shape.month = shape.day = "numeric";
  if (purpose === "time" || purpose === "all") shape.hour = shape.minute = shape.second = "numeric";
  return shape;
}
