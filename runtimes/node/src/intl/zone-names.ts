// What a locale calls a zone at some time.

import { refuse } from "../refusals";
import { type Zone, isDaylightAt, offsetAt } from "../time/zones";
import { sharedTable } from "./data";
import type { DateStyle } from "./date-options";
import type { GenericZoneNames, ZoneGroups, ZoneNames } from "./tables";

/** ICU looks this far either way to see whether a zone has daylight saving time. */
const SEASON_MS = [-184, -92, 0, 92, 184].map((days) => days * 86_400_000);

export function zoneName(style: DateStyle, kind: string, zone: Zone, time: number): string {
  const { names, offsets } = style.locale.table<ZoneNames>("zones");
  const isLong = kind.startsWith("long");
  let name = "";
  if (kind.endsWith("Generic")) name = genericName(style, isLong, zone, time);
  else if (!kind.endsWith("Offset"))
    name = names[groupOf(zone, time)]?.[(isLong ? 0 : 2) + Number(isDaylightAt(zone, time))];
  return name || offsetText(style, offsets[isLong ? "long" : "short"], offsetAt(zone, time));
}

function groupOf({ id = "" }: Zone, time: number): string {
  const periods = sharedTable<ZoneGroups>("zone-groups", "DateTimeFormat")[id];
  return periods?.find(([until]) => until === null || time < until)?.[1] ?? "";
}

function genericName({ locale }: DateStyle, isLong: boolean, zone: Zone, time: number): string {
  const table = locale.table<GenericZoneNames>("generic zones", `timeZoneName: "longGeneric"`);
  const rulesAt = (at: number) => groupOf(zone, at) + SEASON_MS.some((away) => isDaylightAt(zone, at + away));
  const name = table.names[zone.id ?? ""]?.[isLong ? 0 : 1];
  if (name === null || rulesAt(time) !== rulesAt(table.time)) {
    throw refuse(`a generic name of ${zone.id} that depends on the date`, `ask for the "long" or "short" name`);
  }
  return name ?? "";
}

function offsetText({ localDigits }: DateStyle, texts: string[], offset: number): string {
  const size = Math.abs(offset);
  const values: Record<string, number> = { h: Math.floor(size / 3600), m: Math.floor(size / 60) % 60, s: size % 60 };
  const text = offset === 0 ? texts[6] : texts[(offset < 0 ? 3 : 0) + (values.s ? 2 : values.m ? 1 : 0)];
  return localDigits(
    text.replace(/\{(\w+)\}/g, (_, letters: string) => String(values[letters[0]]).padStart(letters.length, "0")),
  );
}
