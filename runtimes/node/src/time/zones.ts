// Time zones by name, and the one that `TZ` selects.

import { index, rules } from "executa:zones";

import { zone as native } from "../native/zone";
import { env } from "../process/environment";

/** The first state and two yearly changes, as in native/zone.c. */
const FIXED_RULES_LENGTH = 11;

export interface Zone {
  /** What `Intl` reports. A zone that `TZ` only describes has none. */
  id: string | undefined;
  /** As the zone database spells it. */
  spelling?: string;
  rules: Uint8Array;
  /** In English, for standard and daylight time. Empty where the offset serves. */
  names: string[];
}

/** It cannot outgrow the database. */
const found = new Map<string, Zone>();
let local: Zone | undefined;

export function findZone(name: string): Zone | undefined {
  const key = name.toLowerCase();
  let zone = found.get(key);
  if (zone) return zone;
  const start = key.includes("\t") ? -1 : index.indexOf(`\n${key}\t`);
  if (start < 0) return undefined;
  const [, spelling, position, id, ...names] = index.slice(start + 1, index.indexOf("\n", start + 1)).split("\t");
  const numbers = new Float64Array(JSON.parse(`[${rules[Number(position)]}]`) as number[]);
  zone = { id, spelling, rules: new Uint8Array(numbers.buffer), names };
  found.set(key, zone);
  return zone;
}

export function fixedZone(id: string | undefined, offsetSeconds: number, name = ""): Zone {
  const numbers = new Float64Array(FIXED_RULES_LENGTH);
  numbers[0] = 2 * offsetSeconds;
  return { id, rules: new Uint8Array(numbers.buffer), names: [name] };
}

export function localZone(): Zone {
  return (local ??= fromVariable(env.TZ));
}

/** Call it when `TZ` changes. */
export function forgetLocalZone(): void {
  local = undefined;
  native.forgetLocal();
}

/** In seconds east of UTC. */
export function offsetAt(zone: Zone, time: number): number {
  return native.stateAt(zone.rules, time) >> 1;
}

export function isDaylightAt(zone: Zone, time: number): boolean {
  return (native.stateAt(zone.rules, time) & 1) === 1;
}

function fromVariable(variable = "UTC"): Zone {
  if (variable === "UTC") return fixedZone("UTC", 0, "Coordinated Universal Time");
  const name = variable.replace(/^:/, "").replace(/^.*\/zoneinfo\//, "");
  const zone = findZone(name);
  if (zone?.spelling === name) return zone;
  // As in POSIX, "JST-9" is nine hours east.
  const hoursWest = /^[A-Za-z]{3,}([+-]?\d\d?)$/.exec(name)?.[1] ?? 0;
  return fixedZone(name === "" ? "Etc/Unknown" : undefined, -3600 * Number(hoursWest));
}
