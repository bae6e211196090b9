// The author's files, as one trace sees them.

import { readFileSync, readdirSync, realpathSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { normalize, sep } from "node:path";

import { resolutionError } from "../../src/loader/shared/subpaths.js";

/** @typedef {import("../../src/loader/shared/resolver.js").Manifest} Manifest */

/** Node 22 has these, and the author's Node may not. */
const NEWER_BUILT_INS = ["node:sea", "node:sqlite"];

/** @param {string} path */
export const fromHost = (path) => (sep === "/" ? path : path.replace(/^\\\\\?\\/, "").replaceAll(sep, "/"));
/** @param {string} path */
export const toHost = (path) => normalize(path);

/** @template T @param {(key: string) => T} compute @returns {(key: string) => T} */
export function remembered(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}

export class Disk {
  /** The links that were followed. @type {Map<string, string>} */
  links = new Map();
  #overrides;

  /** @param {Record<string, string>} overrides */
  constructor(overrides) {
    this.#overrides = new Map(Object.entries(overrides).map(([at, text]) => [fromHost(at), text]));
  }

  stat = remembered((path) => {
    try {
      return statSync(path, { throwIfNoEntry: false });
    } catch {
      return undefined; // A file stands where a folder is needed, or links form a circle.
    }
  });

  real = remembered((path) => {
    const real = fromHost(realpathSync.native(path));
    if (real !== path) this.links.set(path, real);
    return real;
  });

  manifest = remembered((folder) => {
    const path = `${folder.replace(/\/$/, "")}/package.json`;
    if (!this.isFile(path)) return undefined;
    try {
      return /** @type {Manifest} */ (Object(JSON.parse(this.text(path))));
    } catch (error) {
      const message = `Invalid package config ${path}: ${Object(error).message}`;
      throw resolutionError("ERR_INVALID_PACKAGE_CONFIG", message);
    }
  });

  /** @param {string} path */
  isFile = (path) => this.stat(path)?.isFile() ?? false;
  /** @param {string} path */
  isFolder = (path) => this.stat(path)?.isDirectory() ?? false;
  /** @param {string} name */
  isBuiltIn = (name) => isBuiltin(name) || NEWER_BUILT_INS.includes(name) || name.startsWith("wasi:cli/");

  /** @param {string} path */
  override = (path) => this.#overrides.get(path);
  /** @param {string} path */
  text = (path) => (this.override(path) ?? readFileSync(path, "utf8")).replace(/^\uFEFF/, "");

  /** Changes when the file does. @param {string} path */
  stamp(path) {
    const stat = this.stat(path);
    return this.override(path) ?? `${stat?.size} ${stat?.mtimeMs} ${stat?.ctimeMs}`;
  }

  /**
   * @param {string} folder @param {(path: string) => boolean} entersFolder
   * @returns {string[]}
   */
  filesIn(folder, entersFolder) {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return entersFolder(path) ? this.filesIn(path, entersFolder) : [];
      return entry.isFile() ? [path] : [];
    });
  }
}
