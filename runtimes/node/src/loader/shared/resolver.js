// Finds the file that a specifier names, by Node's rules and then by a bundler's.

import * as paths from "./paths.js";
import { lookUp, resolutionError, subpathsOf } from "./subpaths.js";

/**
 * @typedef {import("./subpaths.js").Target} Target
 * @typedef {"require" | "import"} Kind
 * @typedef {{ name?: string, type?: string, main?: unknown, module?: unknown, exports?: Target,
 *   imports?: Record<string, Target>, [field: string]: unknown }} Manifest
 * @typedef {object} Disk
 * @property {(path: string) => boolean} isFile
 * @property {(path: string) => boolean} isFolder
 * @property {(path: string) => string} real The path with no links in it.
 * @property {(folder: string) => Manifest | undefined} manifest
 * @property {(specifier: string) => boolean} isBuiltIn
 */

const ALWAYS = ["executa-wasm", "node", "module-sync", "default"];
const CONDITIONS = { require: [...ALWAYS, "require"], import: [...ALWAYS, "import"] };
const BUNDLER_CONDITIONS = [...ALWAYS, "import", "require", "module", "worker", "browser"];
const EXTENSIONS = [".js", ".json", ".node", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts"];
/** @type {Record<string, string[]>} */
const SOURCES_OF = { ".js": [".ts", ".tsx"], ".jsx": [".tsx"], ".mjs": [".mts"], ".cjs": [".cts"] };

export class Resolver {
  #disk;

  /** @param {Disk} disk */
  constructor(disk) {
    this.#disk = disk;
  }

  /**
   * Gives a real path, a built-in's name or undefined. Throws where a package forbids the path.
   * @param {string} specifier @param {string} folder @param {Kind} kind
   * @returns {string | undefined}
   */
  resolve(specifier, folder, kind) {
    if (this.#disk.isBuiltIn(specifier)) return specifier;
    if (specifier[0] === "#") return this.#imported(specifier, folder, kind);
    if (paths.isRelative(specifier) || paths.isAbsolute(specifier)) {
      return this.#at(paths.join(folder, specifier), specifier);
    }
    const name = paths.packageName(specifier);
    const subpath = `.${specifier.slice(name.length)}`;
    const scope = this.scope(folder);
    if (scope?.manifest.name === name && scope.manifest.exports) {
      return this.#exported(scope.folder, scope.manifest.exports, subpath, kind);
    }
    for (const packages of paths.packageFolders(folder)) {
      const found = this.resolveIn(packages, specifier, kind);
      if (found) return found;
    }
    return undefined;
  }

  /** @param {string} packages A folder such as node_modules. @param {string} specifier @param {Kind} kind */
  resolveIn(packages, specifier, kind) {
    if (!this.#disk.isFolder(packages)) return undefined;
    const name = paths.packageName(specifier);
    const place = paths.join(packages, name);
    if (!this.#disk.isFolder(place)) return specifier === name ? this.#file(place) : undefined;
    const root = this.#disk.real(place);
    const subpath = `.${specifier.slice(name.length)}`;
    const exports = this.#disk.manifest(root)?.exports;
    if (exports) return this.#exported(root, exports, subpath, kind);
    return this.#at(paths.join(root, subpath), subpath);
  }

  /** The nearest package.json. @param {string} start */
  scope(start) {
    for (const folder of paths.ancestors(start)) {
      if (paths.baseName(folder) === "node_modules") break;
      const manifest = this.#disk.manifest(folder);
      if (manifest) return { folder, manifest };
    }
    return undefined;
  }

  /** The TypeScript file that compiles to `path`. @param {string} path */
  sourceOf(path) {
    const ending = paths.extension(path);
    return this.#first(path.slice(0, -ending.length), SOURCES_OF[ending] ?? []);
  }

  /** @param {string} path @param {string} specifier */
  #at(path, specifier) {
    const namesFolder = /(^|\/)\.{0,2}$/.test(specifier);
    return (namesFolder ? undefined : this.#file(path)) ?? this.#folder(path);
  }

  /** @param {string} path */
  #file(path) {
    return this.#first(path, [""]) ?? this.#first(path, EXTENSIONS) ?? this.sourceOf(path);
  }

  /** @param {string} folder */
  #folder(folder) {
    if (!this.#disk.isFolder(folder)) return undefined;
    const index = (/** @type {string} */ path) => this.#first(`${path}/index`, EXTENSIONS);
    const named = (/** @type {unknown} */ field) => {
      if (typeof field !== "string" || field === "") return undefined;
      const path = paths.join(folder, field);
      return this.#file(path) ?? index(path);
    };
    const manifest = this.#disk.manifest(folder);
    return named(manifest?.main) ?? index(folder) ?? named(manifest?.module);
  }

  /** @param {string} stem @param {string[]} endings */
  #first(stem, endings) {
    const ending = endings.find((ending) => this.#disk.isFile(stem + ending));
    return ending === undefined ? undefined : this.#disk.real(stem + ending);
  }

  /** @param {string} root @param {Target} exports @param {string} subpath @param {Kind} kind */
  #exported(root, exports, subpath, kind) {
    const target = targetOf(subpathsOf(exports), subpath, kind);
    const file = `${root}/package.json`;
    if (target === undefined) {
      const what =
        subpath === "." ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
      throw resolutionError("ERR_PACKAGE_PATH_NOT_EXPORTED", `${what} in ${file}`);
    }
    if (!target.startsWith("./") || target.split("/").includes("..")) {
      const what = `Invalid "exports" target "${target}" defined for '${subpath}'`;
      throw resolutionError("ERR_INVALID_PACKAGE_TARGET", `${what} in the package config ${file}`);
    }
    return this.#file(paths.join(root, target));
  }

  /** @param {string} specifier @param {string} folder @param {Kind} kind */
  #imported(specifier, folder, kind) {
    const scope = this.scope(folder);
    if (!scope?.manifest.imports) return undefined;
    const target = targetOf(scope.manifest.imports, specifier, kind);
    if (target !== undefined && target[0] !== "#") return this.resolve(target, scope.folder, kind);
    throw resolutionError(
      "ERR_PACKAGE_IMPORT_NOT_DEFINED",
      `Package import specifier "${specifier}" is not defined in package ${scope.folder}/package.json`,
    );
  }
}

/** @param {Record<string, Target>} map @param {string} key @param {Kind} kind */
const targetOf = (map, key, kind) => lookUp(map, key, CONDITIONS[kind]) ?? lookUp(map, key, BUNDLER_CONDITIONS);
