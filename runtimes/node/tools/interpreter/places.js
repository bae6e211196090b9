// Where the runtime's files and packages are, and the results that are kept beside the packages.

import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const ENGINE = fileURLToPath(import.meta.resolve("quickjs-wasi/quickjs.wasm"));
export const PACKAGES = dirname(dirname(ENGINE));

export const KEPT = join(PACKAGES, ".cache");

/**
 * The files below a folder that have this ending, in order and with forward slashes.
 * @param {string} folder @param {string} ending
 */
export function filesIn(folder, ending) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const found = paths.filter((path) => path.endsWith(ending));
  return found.map((path) => path.replaceAll(sep, "/")).sort();
}

/**
 * What `make` gave for these inputs, now or earlier.
 * @param {(string | Uint8Array)[]} inputs @param {() => Promise<Uint8Array>} make
 * @returns {Promise<Uint8Array>}
 */
export async function kept(inputs, make) {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${input.length}:`).update(input);
  const path = join(KEPT, hash.digest("hex"));
  if (existsSync(path)) return readFileSync(path);

  const [made, unfinished] = [await make(), `${path}.${randomUUID()}`];
  mkdirSync(KEPT, { recursive: true });
  writeFileSync(unfinished, made);
  renameSync(unfinished, path);
  return made;
}
