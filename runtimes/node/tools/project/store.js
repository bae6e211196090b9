// What the last build of a project learned of each file, so that an edit costs only that file.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import process from "node:process";
import { deserialize, serialize } from "node:v8";

import { isInPackage } from "../../src/loader/shared/paths.js";

/** @typedef {import("./source.js").Source} Source */

/** A project that has not changed for this long starts afresh. */
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;

/** @param {string} text */
export const digest = (text) => createHash("sha256").update(text).digest("hex");

/** One file of the cache. It keeps only what the last build used. */
class Shelf {
  hasChanged = false;
  /** @type {Map<string, Source>} */
  used = new Map();
  /** @type {Map<string, Source>} */
  kept = new Map();

  /** @param {string} file */
  constructor(file) {
    this.file = file;
    try {
      const bytes = readFileSync(file);
      const [sum, body] = [bytes.subarray(0, 20), bytes.subarray(20)];
      if (checksum(body).equals(sum)) this.kept = deserialize(body);
    } catch {
      // There is none yet, or a newer Node wrote it.
    }
  }

  save() {
    if (!this.hasChanged) return;
    const body = serialize(this.used);
    const draft = `${this.file}.${process.pid}`;
    writeFileSync(draft, Buffer.concat([checksum(body), body]));
    renameSync(draft, this.file);
    this.hasChanged = false;
  }
}

/** @param {Uint8Array} bytes */
const checksum = (bytes) => createHash("sha1").update(bytes).digest();

/** @param {string} cache */
function removeOld(cache) {
  for (const name of readdirSync(cache).filter((name) => /\.(own|packages)\b/.test(name))) {
    const changed = statSync(`${cache}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changed > MAX_AGE_MS) rmSync(`${cache}/${name}`, { force: true });
  }
}

export class Store {
  #own;
  #packages;

  /** @param {string} cache @param {string} entry */
  constructor(cache, entry) {
    const stem = `${cache}/${digest(entry).slice(0, 32)}`;
    this.#own = new Shelf(`${stem}.own`);
    this.#packages = new Shelf(`${stem}.packages`);
    if (this.#own.kept.size === 0) removeOld(cache);
  }

  /** @param {string} path @param {string} stamp @param {() => Promise<Source>} make */
  async get(path, stamp, make) {
    const shelf = this.#shelf(path);
    let source = shelf.kept.get(path);
    if (source?.stamp !== stamp) {
      source = { ...(await make()), stamp };
      shelf.hasChanged = true;
    }
    shelf.used.set(path, source);
    return source;
  }

  /** Call this after changing a source. @param {string} path */
  touch(path) {
    this.#shelf(path).hasChanged = true;
  }

  save() {
    this.#own.save();
    this.#packages.save();
  }

  /** @param {string} path */
  #shelf(path) {
    return isInPackage(path) ? this.#packages : this.#own;
  }
}
