// Locale data for a program that can use it. It is read from the Node that runs the build, by formatting samples, so
// that a tool words things in the sandbox as it does outside.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";

export { localeNeeds } from "./locales/needs.js";

/**
 * Names the tree that `writeLocales` makes, or is null if the program needs none.
 * @param {Iterable<string>} needs
 */
export function localesKey(needs) {
  const sorted = [...new Set(needs)].sort();
  if (!sorted.some((need) => need.startsWith("part"))) return null;
  return createHash("sha256").update(recipe()).update(sorted.join()).digest("hex");
}

/**
 * @param {Iterable<string>} needs
 * @param {string} folder
 */
export async function writeLocales(needs, folder) {
  const { writeTree } = await import("./locales/tree.js");
  const { KEPT } = await import("./interpreter/places.js");
  await writeTree([...new Set(needs)].sort(), `${KEPT}/locales-${recipe()}`, folder);
}

/** A digest of all that decides the data. */
function recipe() {
  const { icu, cldr, tz } = process.versions;
  const hash = createHash("sha256").update([icu, cldr, tz].join());
  const sources = new URL("locales/", import.meta.url);
  for (const name of readdirSync(sources).sort()) hash.update(readFileSync(new URL(name, sources)));
  return hash.digest("hex").slice(0, 16);
}
