// Chooses the files of packages that go into a module as they are, beside the compiled ones: assets,
// and code that only a computed specifier can name, which the sandbox compiles when it is asked for.

import * as paths from "../../src/loader/shared/paths.js";
import { remembered } from "./disk.js";
import { Reach } from "./graph.js";

/** @typedef {import("./graph.js").Graph} Graph */

/** A dependency that no code names is taken on the chance of a computed name, up to this size. */
const MAX_UNNAMED_BYTES = 8 << 20;
const NEVER_READ =
  /\.(map|[cm]?ts|tsx|flow|tsbuildinfo|node|c|cc|cpp|h|gypi?)$|\/(readme|changelog|changes|history|contributing|security)(\.(md|markdown|txt))?$/i;
const NEVER_ENTERED = /\/(node_modules|__tests__|\.git|\.github)$/;
const NEVER_ENTERED_AT_ROOT = /^\/(tests?|docs?|examples?|benchmarks?|coverage)$/;

/** The installed package that holds a file. @param {string} path */
export const rootOf = (path) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];

/** The packages that a package needs in order to run. @param {Record<string, unknown>} [manifest] */
export const declaredIn = (manifest) =>
  ["dependencies", "optionalDependencies", "peerDependencies"].flatMap((field) => Object.keys(manifest?.[field] ?? {}));

/** @param {Graph} graph @param {string} project @param {string[]} warnings */
export function packageFiles(graph, project, warnings) {
  const { disk } = graph;
  /** @type {Set<string>} */
  const chosen = new Set();

  const filesOf = remembered((root) => {
    /** @param {string} folder */
    const enters = (folder) => !NEVER_ENTERED.test(folder) && !NEVER_ENTERED_AT_ROOT.test(folder.slice(root.length));
    const isPackage = paths.isInPackage(root) && disk.isFolder(root);
    return isPackage ? disk.filesIn(root, enters).filter((path) => !NEVER_READ.test(path)) : [];
  });

  /** @param {string} name @param {string} folder */
  function installed(name, folder) {
    const place = paths.packageFolders(folder).find((all) => disk.isFolder(`${all}/${name}`));
    return place === undefined ? [] : [disk.real(`${place}/${name}`)];
  }

  /** @param {string} start */
  function withDependencies(start) {
    const roots = new Set([start]);
    for (const root of roots) {
      const { dependencies, optionalDependencies } = graph.scope(`${root}/.`)?.manifest ?? {};
      for (const name of declaredIn({ dependencies, optionalDependencies })) {
        installed(name, root).forEach((found) => roots.add(found));
      }
    }
    return [...roots].flatMap(filesOf);
  }

  /** @param {string[]} files */
  const take = (files) => files.forEach((path) => chosen.add(path));

  let computesAnyName = false;
  for (const { path, source, edges, reach } of graph.files.values()) {
    const [root, folder] = [rootOf(path), paths.parent(path)];
    if (root && source.usesLocation) take(filesOf(root));
    if (!root && reach === Reach.guessed) continue;
    for (const prefix of source.prefixes) {
      computesAnyName ||= prefix === "";
      const isPath = prefix === "" || paths.isRelative(prefix) || paths.isAbsolute(prefix);
      if (!isPath) take(installed(paths.packageName(prefix), folder).flatMap(usable(prefix, edges)));
      else if (root && (prefix !== "" || source.usesLocation)) take(withDependencies(root));
    }
    for (const { load, target } of edges) {
      if (load.onlyResolves && target) take(filesOf(rootOf(target) ?? ""));
    }
    for (const name of source.hints?.packages ?? []) take(installed(name, folder).flatMap(filesOf));
  }

  /** A name that was worked out in full has been traced. @param {string} prefix @param {import("./graph.js").Edge[]} edges */
  function usable(prefix, edges) {
    const isWhole = edges.some(({ load, target }) => target && load.specifier === prefix);
    return isWhole ? () => [] : withDependencies;
  }

  const loaded = [...graph.files.keys(), ...graph.data.keys()].filter(paths.isInPackage);
  const roots = new Set(loaded.map(rootOf));
  const declared = computesAnyName ? declaredIn(graph.scope(`${project}/.`)?.manifest) : [];
  for (const name of declared) {
    const files = installed(name, project)
      .filter((root) => !roots.has(root))
      .flatMap(withDependencies);
    const size = files.reduce((sum, path) => sum + (disk.stat(path)?.size ?? 0), 0);
    if (size <= MAX_UNNAMED_BYTES) take(files);
    else {
      warnings.push(
        `the package ${name} is left out, as it is large and no code names it; if the program loads it by a computed name, add require("${name}") in a function`,
      );
    }
  }

  take([...graph.data.keys()].filter((path) => paths.isInPackage(path) && !path.endsWith(".node")));
  for (const path of loaded) {
    const manifests = [rootOf(path), graph.scope(path)?.folder].map((at) => `${at}/package.json`);
    take(manifests.filter((manifest) => paths.isInPackage(manifest) && disk.isFile(manifest)));
  }
  return chosen;
}
