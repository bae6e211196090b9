// Reads the tree that `build` adds for a program that can use locale data. See tools/locales.js.

import { readFileSync } from "node:fs";

import { refuse } from "../refusals";
import type { Tags } from "./tables";

const TREE = "/.locales";

/** It cannot outgrow the tree. */
const loaded = new Map<string, unknown>();

/** The error for data that this module lacks. `mention` is source text that makes `build` add it. */
export function leftOut(what: string, mention: string): Error {
  const remedy = `write ${mention} anywhere in the project's source, even in a comment, and build again`;
  return refuse(`${what}, which the build left out`, remedy, "ERR_LOCALE_DATA_MISSING");
}

function load<Table>(name: string, decode: (path: string) => Table): Table | undefined {
  if (!loaded.has(name)) {
    try {
      loaded.set(name, decode(`${TREE}/${name}`));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      return undefined;
    }
  }
  return loaded.get(name) as Table;
}

export function findTable<Table>(name: string): Table | undefined {
  return load(name, (path) => JSON.parse(readFileSync(path, "utf8")) as Table);
}

export function findBytes(name: string): Uint8Array | undefined {
  return load(name, (path) => new Uint8Array(readFileSync(path)));
}

/** A table that belongs to no one locale, and comes with this member of `Intl`. */
export function sharedTable<Table>(name: string, service: string): Table {
  const table = findTable<Table>(name);
  if (!table) throw leftOut(`the data of Intl.${service}`, `Intl.${service}`);
  return table;
}

export function tagTable(service = "getCanonicalLocales"): Tags {
  return sharedTable("tags", service);
}
