// The process that jobs.js starts. It reads its work from stdin, and writes each table to its file.

import { randomUUID } from "node:crypto";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { json } from "node:stream/consumers";

import { calendarTable } from "./calendars.js";
import { collation } from "./collation.js";
import { dateRanges } from "./date-ranges.js";
import { dates } from "./dates.js";
import { currencies, numbers, units } from "./numbers.js";
import { localesOf, places, tags } from "./tags.js";
import { lists, names, plurals, relative } from "./words.js";
import { genericZones, zoneGroups, zones } from "./zones.js";

/** @type {Record<string, (...inputs: string[]) => unknown>} */
const COLLECTORS = {
  ...{ tags, localesOf, places, calendarTable, zoneGroups },
  ...{ dates, dateRanges, zones, genericZones, numbers, currencies, units, plurals, relative, lists, names, collation },
};

const work = /** @type {[path: string, job: import("./jobs.js").Job][]} */ (await json(process.stdin));
for (const [path, [collector, ...inputs]] of work) {
  // Another build may have got there first.
  if (existsSync(path)) continue;
  const [table, unfinished] = [COLLECTORS[collector](...inputs), `${path}.${randomUUID()}`];
  writeFileSync(unfinished, table instanceof Uint32Array ? table : JSON.stringify(table));
  renameSync(unfinished, path);
}
