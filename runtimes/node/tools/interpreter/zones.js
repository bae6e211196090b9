// The module "executa:zones": each zone's rules, from its TZif file, and its English names, from the Node that runs
// this.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

import { filesIn } from "./places.js";

const HEADER_BYTES = 44;
const NO_YEARLY_CHANGES = Array(10).fill(0);
/** A zone's names are those that it has in this year, or else had last. */
const MID_MONTHS = [0, 6].map((month) => Date.UTC(2026, month, 15));

/** @param {string} folder */
export function zonesModule(folder) {
  /** @type {Map<string, number>} */
  const rules = new Map();
  const lines = [];
  for (const name of filesIn(folder, "").filter((path) => statSync(join(folder, path)).isFile())) {
    const file = readFileSync(join(folder, name));
    if (file.indexOf("TZif") !== 0) continue;
    const { firstState, yearly, changes } = readTzif(file);
    const text = [firstState, ...yearly, ...changes.flat()].join();
    rules.set(text, rules.get(text) ?? rules.size);
    lines.push([name.toLowerCase(), name, rules.get(text), ...namesOf(name, changes, yearly[0] !== 0)].join("\t"));
  }
  const index = `\n${lines.join("\n")}\n`;
  return `export const index = ${JSON.stringify(index)}, rules = ${JSON.stringify([...rules.keys()])};`;
}

/**
 * What `Intl` calls the zone, then its standard and its daylight time. A name is empty where the offset serves.
 * @param {string} timeZone @param {number[][]} changes @param {boolean} changesYearly
 */
function namesOf(timeZone, changes, changesYearly) {
  let format;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "long" });
  } catch {
    // The zone is newer than this Node.
    return [timeZone, "", ""];
  }
  const nameAt = (/** @type {number} */ time) =>
    format
      .formatToParts(time)
      .at(-1)
      ?.value.replace(/^GMT.*/, "") ?? "";
  const [lastDaylight = 0] = changes.findLast(([, state = 0]) => state % 2 !== 0) ?? [];
  const hours = (/** @type {number} */ time) =>
    Date.parse(`${new Date(time).toLocaleString("en-US", { timeZone }).replace("\u202f", " ")} Z`) - time;
  const [winter = 0, summer = 0] = MID_MONTHS.toSorted((a, b) => hours(a) - hours(b));
  return [format.resolvedOptions().timeZone, nameAt(winter), nameAt(changesYearly ? summer : lastDaylight * 1000)];
}

/**
 * States and yearly changes are as in native/zone.c.
 * @param {Buffer} file
 */
function readTzif(file) {
  const second = file.indexOf("TZif", HEADER_BYTES);
  const count = file.readUInt32BE(second + 32);
  const [times, kinds, types] = [0, 8 * count, 9 * count].map((offset) => second + HEADER_BYTES + offset);
  const state = (/** @type {number} */ kind) =>
    2 * file.readInt32BE((types ?? 0) + 6 * kind) + file.readUInt8((types ?? 0) + 6 * kind + 4);
  const changes = Array.from({ length: count }, (_, index) => [
    Number(file.readBigInt64BE((times ?? 0) + 8 * index)),
    state(file.readUInt8((kinds ?? 0) + index)),
  ]);
  return { firstState: state(0), changes, yearly: readYearly(file.toString("latin1").split("\n").at(-2) ?? "") };
}

/** @param {string} text A POSIX rule, such as `CET-1CEST,M3.5.0,M10.5.0/3`. */
function readYearly(text) {
  const [zones = "", ...changes] = text.replace(/<.*?>/g, "Z").split(",");
  if (!changes[0]?.startsWith("M")) return NO_YEARLY_CHANGES;
  const [, standardWest = "", daylightWest] = zones.split(/[A-Za-z]+/);
  const standard = -seconds(standardWest);
  const states = [2 * (daylightWest ? -seconds(daylightWest) : standard + 3600) + 1, 2 * standard];
  return changes.flatMap((change, index) => {
    const [day = "", time = "2"] = change.slice(1).split("/");
    return [...day.split(".").map(Number), seconds(time), states[index]];
  });
}

/** @param {string} clock */
function seconds(clock) {
  const [hours = 0, minutes = 0, rest = 0] = clock.split(":").map((part) => Math.abs(Number(part)));
  return (clock.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + rest);
}
