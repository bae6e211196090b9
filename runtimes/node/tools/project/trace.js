// Finds all that a program can load.

import * as paths from "../../src/loader/shared/paths.js";
import { Disk, fromHost } from "./disk.js";
import { Graph, Reach } from "./graph.js";
import { Need } from "./need.js";
import { declaredIn, packageFiles } from "./packages.js";
import { Store } from "./store.js";

/**
 * @typedef {object} Request
 * @property {string} project
 * @property {string} entry
 * @property {string[]} sources
 * @property {string[]} [preload]
 * @property {boolean} [bundle]
 * @property {Record<string, string>} [overrides]
 * @property {string} cache
 *
 * @typedef {object} Trace
 * @property {string} project
 * @property {string} entry
 * @property {string} cache
 * @property {Graph} graph
 * @property {Store} store
 * @property {import("./graph.js").Edge[]} preload
 * @property {Set<string>} plainFiles Those of packages that go into the module as they are.
 * @property {string[]} warnings
 * @property {string[]} [bundled] The files in the released version's bundle, if that is used.
 */

const FOR_DEVELOPMENT = /(^|\/)(tests?|__tests__|specs?|e2e|bench(marks?)?)\/|[./_-](test|spec|config)\.\w+$/;

/** @param {Request} request @returns {Promise<Trace>} */
export async function trace(request) {
  const [project, entry] = [fromHost(request.project), fromHost(request.entry)];
  const store = new Store(request.cache, entry);
  const graph = new Graph(new Disk(request.overrides ?? {}), store);
  /** @type {Trace} */
  const traced = {
    project,
    entry,
    cache: request.cache,
    graph,
    store,
    preload: [],
    plainFiles: new Set(),
    warnings: [],
  };
  if (request.bundle) {
    const { addBundle } = await import("./bundle.js");
    const bundled = await addBundle(graph, project, entry);
    if (bundled) return { ...traced, bundled };
  }

  for (const specifier of request.preload ?? []) {
    const edge = graph.edge(`${project}/package.json`, {
      specifier,
      kind: "require",
      need: Need.certain,
      offset: 0,
      line: 1,
    });
    traced.preload.push(edge);
    if (edge.target && paths.isAbsolute(edge.target)) await graph.add(edge.target, Reach.certain);
  }
  await graph.add(entry, Reach.certain);
  await addGuesses(graph, project, request.sources.map(fromHost));
  traced.plainFiles = packageFiles(graph, project, traced.warnings);
  return traced;
}

/**
 * Where the program computes a specifier, any of its sources may be meant.
 * @param {Graph} graph @param {string} project @param {string[]} sources
 */
async function addGuesses(graph, project, sources) {
  const computed = [...graph.files.values()].flatMap(({ path, source }) =>
    source.prefixes.map((prefix) => ({ path, prefix })),
  );
  const mayNameSource = (/** @type {(typeof computed)[number]} */ { path, prefix }) =>
    !paths.isInPackage(path) || prefix === "";
  if (!computed.some(mayNameSource)) return;

  const named = computed
    .filter(({ path, prefix }) => !paths.isInPackage(path) && paths.isRelative(prefix))
    .map(({ path, prefix }) => paths.join(paths.parent(path), `${prefix}*`).slice(0, -1));
  /** @param {string} path */
  const isLikely = (path) =>
    named.some((start) => path.startsWith(start)) &&
    !FOR_DEVELOPMENT.test(paths.isWithin(path, project) ? path.slice(project.length) : "");

  /** @type {Parameters<Graph["add"]>[2]} */
  const follows = ({ path }, { load, target = "" }) => {
    if (paths.isInPackage(path) || !paths.isInPackage(target)) return true;
    const name = paths.packageName(load.specifier);
    return declaredIn(graph.scope(path)?.manifest).includes(name);
  };
  for (const path of sources.filter(isLikely).sort()) await graph.add(path, Reach.likely);
  for (const path of sources.toSorted()) await graph.add(path, Reach.guessed, follows);
}
