// A date as V8's `toString` writes it.

import { isDaylightAt, localZone, offsetAt } from "./zones";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/** Outside 1970 to 2038, V8 takes a zone's name from the same day of a year near this one. */
const NAMING_YEAR = 2030;
const LAST_NAMED_TIME = 2 ** 31 * 1000;

const pad = (value: number, length = 2) => String(value).padStart(length, "0");

export function dayText(date: Date): string {
  const year = date.getFullYear();
  const yearText = year < 0 ? `-${pad(-year, 4)}` : pad(year, 4);
  return `${WEEKDAYS[date.getDay()]} ${MONTHS[date.getMonth()]} ${pad(date.getDate())} ${yearText}`;
}

export function clockText(date: Date): string {
  const zone = localZone();
  const time = date.getTime();
  const named = time >= 0 && time < LAST_NAMED_TIME ? time : new Date(time).setUTCFullYear(NAMING_YEAR);
  const name = zone.names[Number(isDaylightAt(zone, named))] || `GMT${offsetText(offsetAt(zone, named), ":")}`;
  const clock = `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}`;
  return `${clock} GMT${offsetText(offsetAt(zone, time), "")} (${name})`;
}

export function offsetText(seconds: number, separator: string): string {
  const minutes = Math.trunc(Math.abs(seconds) / 60);
  return `${seconds < 0 ? "-" : "+"}${pad(Math.trunc(minutes / 60))}${separator}${pad(minutes % 60)}`;
}
