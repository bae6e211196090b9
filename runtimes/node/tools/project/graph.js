// Follows a program's loads from file to file.

import { fileURLToPath } from "node:url";

import * as paths from "../../src/loader/shared/paths.js";
import { Resolver } from "../../src/loader/shared/resolver.js";
import { fromHost } from "./disk.js";
import { Need } from "./need.js";
import { digest } from "./store.js";
import { TsConfigs } from "./tsconfig.js";

/**
 * @typedef {import("./source.js").Source} Source
 * @typedef {Source["loads"][number]} Load
 * @typedef {{ load: Load, target?: string | undefined, cause?: string }} Edge
 * @typedef {{ path: string, reach: number, source: Source, edges: Edge[] }} File
 */

export const Reach = {
  /** Only a computed specifier could name it. */
  guessed: 0,
  /** It starts as a computed specifier does. */
  likely: 1,
  possible: 2,
  /** A fault in it stops the build. */
  certain: 3,
};

const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const CODE = /\.([cm]?[jt]s|[jt]sx)$/;

export class Graph {
  /** @type {Map<string, File>} */
  files = new Map();
  /** JSON, and whatever else is found but not compiled, with its reach. @type {Map<string, number>} */
  data = new Map();

  /** @param {import("./disk.js").Disk} disk @param {import("./store.js").Store} store */
  constructor(disk, store) {
    this.disk = disk;
    this.store = store;
    this.resolver = new Resolver(disk);
    this.configs = new TsConfigs(disk);
  }

  /**
   * @param {string} start @param {number} startReach
   * @param {(file: File, edge: Edge) => boolean} [follows]
   */
  async add(start, startReach, follows = () => true) {
    /** @type {[string, number][]} */
    const queue = [[start, startReach]];
    for (const [path, reach] of queue) {
      let file = this.files.get(path);
      if (file && file.reach >= reach) continue;
      if (!file) {
        const source = await this.#source(path);
        file = { path, reach, source, edges: source.loads.map((load) => this.edge(path, load)) };
        this.files.set(path, file);
      }
      file.reach = reach;
      for (const edge of file.edges) {
        const { target, load } = edge;
        if (!target || this.disk.isBuiltIn(target) || !follows(file, edge)) continue;
        const next = isNeeded(file, load) ? reach : Math.min(reach, Reach.possible);
        if (isCode(target, load)) queue.push([target, next]);
        else this.data.set(target, Math.max(next, this.data.get(target) ?? next));
      }
    }
  }

  /** @param {string} from @param {Load} load @returns {Edge} */
  edge(from, load) {
    try {
      return { load, target: this.#resolve(from, load) };
    } catch (error) {
      if (!Object(error).code && !(error instanceof URIError)) throw error;
      return { load, cause: Object(error).message };
    }
  }

  /** The nearest package.json, unless it is damaged. @param {string} path */
  scope(path) {
    try {
      return this.resolver.scope(paths.parent(path));
    } catch {
      return undefined;
    }
  }

  /** Reads a file again, whose text the store has dropped. @param {string} path */
  async read(path) {
    const { readSource } = await import("./source.js");
    return readSource(path, this.disk.text(path), this.#setting(path));
  }

  /** @param {string} from @param {Load} load */
  #resolve(from, { specifier, kind }) {
    const { resolver, disk } = this;
    if (disk.isBuiltIn(specifier)) return specifier;
    if (kind === "import") {
      if (specifier.startsWith("data:")) return undefined;
      if (specifier.startsWith("file:")) specifier = fromHost(fileURLToPath(specifier));
      else if (paths.isRelative(specifier)) {
        specifier = decodeURIComponent(specifier.replace(/[?#].*/, ""));
      }
    }
    const folder = paths.parent(from);
    const aliased = () => {
      const places = paths.isRelative(specifier) ? [] : this.configs.places(specifier, from);
      return places.map((place) => resolver.resolve(place, folder, kind)).find(Boolean);
    };
    if (!TYPESCRIPT.test(from)) return resolver.resolve(specifier, folder, kind) ?? aliased();
    const found = aliased() ?? resolver.resolve(specifier, folder, kind);
    // A .js file beside a .ts file of the same name is what an earlier `tsc` left.
    return found && !paths.isInPackage(found) ? (resolver.sourceOf(found) ?? found) : found;
  }

  /** @param {string} path */
  #setting(path) {
    const compilerOptions = /x$|ts$/.test(path) ? this.configs.compilerOptions(path) : undefined;
    return { type: this.scope(path)?.manifest.type, compilerOptions };
  }

  /** @param {string} path */
  #source(path) {
    // An edit can keep a file's size and time, so only packages are trusted by those.
    const content = paths.isInPackage(path) ? this.disk.stamp(path) : digest(this.disk.text(path));
    const stamp = `${content} ${JSON.stringify(this.#setting(path))}`;
    return this.store.get(path, stamp, () => this.read(path));
  }
}

/** Whether the file cannot do without it. @param {File} file @param {Load} load */
export const isNeeded = (file, load) => load.need >= (paths.isInPackage(file.path) ? Need.certain : Need.conditional);

/** `require` runs any file that is not JSON or an addon. @param {string} path @param {Load} load */
function isCode(path, load) {
  if (CODE.test(path)) return true;
  return !load.onlyResolves && !load.isComputed && !/\.(json|node)$/.test(path);
}
