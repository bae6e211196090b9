// What stops a build: a fault in a file that the program needs for certain.

import * as paths from "../../src/loader/shared/paths.js";
import { toHost } from "./disk.js";
import { Reach, isNeeded } from "./graph.js";
import { Need } from "./need.js";
import { declaredIn, rootOf } from "./packages.js";

/**
 * @typedef {import("./graph.js").Graph} Graph
 * @typedef {import("./graph.js").File} File
 * @typedef {import("./graph.js").Edge} Edge
 * @typedef {{ kind: "unresolved" | "addon" | "syntax", file: string, line: number,
 *   specifier?: string, message: string }} Problem
 */

/** Packages whose one job is to find an addon. */
const ADDON_FINDERS =
  /^(bindings|node-gyp-build(-optional-packages)?|(@\w+\/)?node-pre-gyp|@neon-rs\/load|@node-rs\/helper)$/;
const PLATFORM_PACKAGE = /(linux|darwin|win32)-(x64|arm64)/;

/** @param {import("./trace.js").Trace} trace */
export function findProblems({ graph, project, preload }) {
  /** @type {Problem[]} */
  const problems = [];
  /** @type {string[]} */
  const warnings = [];
  const files = [...graph.files.values()].filter(({ reach }) => reach === Reach.certain);
  const native = new Set(files.filter((file) => needsAddon(graph, file)).map(({ path }) => rootOf(path)));
  native.delete(undefined);

  /** @param {string} path @param {Edge} edge @param {Problem["kind"]} kind @param {string} message */
  const add = (path, { load: { line, specifier } }, kind, message) =>
    problems.push({ kind, file: toHost(path), line, specifier, message });

  for (const edge of preload) {
    if (!edge.target) add(`${project}/package.json`, edge, "unresolved", causeOf(edge));
  }
  for (const file of files) {
    const { path, source } = file;
    if (source.fault) problems.push({ kind: "syntax", file: toHost(path), ...source.fault });
    if (native.has(rootOf(path))) continue;
    for (const edge of file.edges.filter(({ load }) => isNeeded(file, load))) {
      const { load, target } = edge;
      if (target && native.has(rootOf(target))) {
        add(path, edge, "addon", `${paths.packageName(load.specifier)} needs a native addon`);
      } else if (loadsAddon(edge)) {
        add(path, edge, "addon", `${load.specifier} loads native code`);
      } else if (target?.endsWith(".json") && !paths.isInPackage(target) && !load.isComputed) {
        problems.push(...jsonFault(graph, target));
      } else if (target || load.isComputed || load.specifier.startsWith("data:")) {
        continue;
      } else if (load.need > Need.conditional || isDeclared(graph, path, load.specifier)) {
        add(path, edge, "unresolved", causeOf(edge));
      } else {
        const place = `${paths.baseName(path)}:${load.line}`;
        warnings.push(`${place}: ${causeOf(edge)}, so that branch will fail if it runs`);
      }
    }
  }
  return { problems, warnings };
}

/** @param {Edge} edge */
const loadsAddon = ({ load, target }) =>
  (target ?? load.specifier).endsWith(".node") || ADDON_FINDERS.test(load.specifier);

/** @param {Graph} graph @param {File} file */
function needsAddon(graph, { path, source, edges }) {
  if (source.computesAddon || edges.some((edge) => edge.load.need > Need.optional && loadsAddon(edge))) return true;
  // Such a package tries each platform's addon under `try`, and throws when none loads.
  const optional = Object.keys(graph.scope(path)?.manifest.optionalDependencies ?? {});
  return source.namesAddon && optional.some((name) => PLATFORM_PACKAGE.test(name));
}

/** @param {Graph} graph @param {string} path @param {string} specifier */
const isDeclared = (graph, path, specifier) =>
  declaredIn(graph.scope(path)?.manifest).includes(paths.packageName(specifier));

/** @param {Edge} edge */
function causeOf({ load: { specifier }, cause }) {
  if (cause) return cause;
  if (paths.isRelative(specifier) || paths.isAbsolute(specifier)) return `there is no file "${specifier}"`;
  if (specifier.startsWith("node:")) return `Node 22 has no module "${specifier}"`;
  return `no installed package has "${specifier}"`;
}

/** @param {Graph} graph @param {string} path @returns {Problem[]} */
function jsonFault(graph, path) {
  const text = graph.disk.text(path);
  try {
    JSON.parse(text);
    return [];
  } catch (error) {
    const { message } = Object(error);
    const line = text.slice(0, Number(/at position (\d+)/.exec(message)?.[1] ?? 0)).split("\n").length;
    return [{ kind: "syntax", file: toHost(path), line, message }];
  }
}
