// Writes the trees `code`, `packages` and `locales`. src/loader/shared/format.js describes the first two.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

import { INDEX_FILE, PACK_FILE } from "../../src/loader/shared/format.js";
import * as paths from "../../src/loader/shared/paths.js";
import { writeLocales } from "../locales.js";
import { fromHost } from "./disk.js";
import { localesOf } from "./report.js";

/**
 * @typedef {import("../../src/loader/shared/format.js").Index} Index
 * @typedef {import("../../src/loader/shared/format.js").Unit} Unit
 * @typedef {import("./graph.js").Graph} Graph
 * @typedef {import("./graph.js").File} File
 * @typedef {{ top: string, root: string, files?: string[], arguments?: string[],
 *   packages: boolean, locales?: boolean, out: string }} Request
 */

const AFTER_NODE_MODULES = /(?<=(^|\/)node_modules)\/.*/;

/** @param {import("./trace.js").Trace} trace @param {Request} request */
export async function pack(trace, request) {
  const { graph, bundled, plainFiles } = trace;
  const [top, out] = [fromHost(request.top), fromHost(request.out)];
  /** @param {string} path */
  const place = (path) => paths.join(request.root, `./${path.slice(top.length)}`).slice("/app/".length);
  const chosen = new Set(request.files?.map(fromHost));
  /** @param {string} path */
  const isShipped = (path) =>
    paths.isInPackage(path)
      ? paths.isWithin(path, top) && (graph.files.has(path) || plainFiles.has(path))
      : chosen.has(path) || (bundled !== undefined && path === trace.entry);

  const files = [...graph.files.values()].filter(({ path }) => isShipped(path));
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  const numbers = new Map(files.map(({ path }, number) => [path, number]));
  /** @param {string} path */
  const refer = (path) => numbers.get(path) ?? (isShipped(path) ? place(path) : undefined);
  const named = importedNames(files);

  const packs = { code: new Pack(), packages: new Pack() };
  /** @type {Unit[]} */
  const units = [];
  for (const file of files) {
    const { path, source } = file;
    const { bytes, isText } = await compiled(graph, file, place(path));
    const tree = paths.isInPackage(path) ? packs.packages : packs.code;
    const notes = Buffer.from(Object.keys(source.notes).length > 0 ? JSON.stringify(source.notes) : "");
    const asked = source.isModule ? undefined : named.get(path);
    units.push({
      path: place(path),
      at: tree.add(bytes, notes),
      size: bytes.length,
      ...(notes.length > 0 && { notes: notes.length }),
      ...(source.isModule && { isModule: true }),
      ...(source.notes.mappings !== undefined && { isMapped: true }),
      ...(source.wasModule && { wasModule: true }),
      ...(isText && { isText }),
      ...(source.awaits && { awaits: true }),
      ...(asked && { names: [...new Set([...exportedNames(graph, file), ...asked])] }),
      ...targetsOf(file, refer),
    });
  }

  const links = [...graph.disk.links].filter((ends) => ends.every((end) => paths.isWithin(end, top)));
  const packaged = [...graph.files.keys(), ...plainFiles].filter((path) => paths.isInPackage(path) && isShipped(path));
  const others = [...named].filter(([key]) => graph.disk.isBuiltIn(key) || (key.endsWith(".json") && isShipped(key)));
  /** @type {Index} */
  const index = {
    project: place(trace.project),
    entry: place(trace.entry),
    readsLastMatch: [...trace.graph.files.values()].some(({ source }) => source.readsLastMatch),
    preload: trace.preload.flatMap(({ target = "" }) => (numbers.has(target) ? place(target) : [])),
    arguments: request.arguments ?? [],
    units,
    links: Object.fromEntries(links.map((ends) => ends.map(place)).sort()),
    named: Object.fromEntries(others.map(([key, names]) => [paths.isAbsolute(key) ? place(key) : key, [...names]])),
    packageFolders: [...new Set(packaged.map((path) => place(path).replace(AFTER_NODE_MODULES, "")))].sort(),
  };
  write(`${out}/code/${INDEX_FILE}`, JSON.stringify(index));
  write(`${out}/code/${PACK_FILE}`, packs.code.bytes());
  if (request.packages) {
    write(`${out}/packages/${PACK_FILE}`, packs.packages.bytes());
    for (const path of [...plainFiles].filter(isShipped)) {
      write(`${out}/packages/${place(path)}`, graph.disk.override(path) ?? readFileSync(path));
    }
  }
  if (request.locales) await writeLocales(localesOf(trace), `${out}/locales`);
}

class Pack {
  size = 0;
  /** @type {Uint8Array[]} */
  #parts = [];

  /** Gives the offset of the first. @param {Uint8Array[]} parts */
  add(...parts) {
    const offset = this.size;
    this.#parts.push(...parts);
    for (const part of parts) this.size += part.length;
    return offset;
  }

  bytes = () => Buffer.concat(this.#parts);
}

/** @param {string} path @param {string | Uint8Array} content */
function write(path, content) {
  mkdirSync(paths.parent(path), { recursive: true });
  writeFileSync(path, content);
}

/** @param {Graph} graph @param {File} file @param {string} name */
async function compiled(graph, { path, source }, name) {
  if (source.compiled?.name === name) return source.compiled;
  const { compile } = await import("./compiler.js");
  const { text } = source.compiled ? await graph.read(path) : source;
  source.compiled = await compile(name, text, source.isModule);
  source.text = "";
  graph.store.touch(path);
  return source.compiled;
}

/** @param {File} file @param {(path: string) => number | string | undefined} refer */
function targetsOf({ edges }, refer) {
  /** @type {Pick<Unit, "require" | "import">} */
  const targets = {};
  for (const { load, target } of edges) {
    const found = target && paths.isAbsolute(target) ? refer(target) : undefined;
    // An absolute specifier holds a folder of the author's.
    if (found === undefined || /^(\/|file:|\w:)/.test(load.specifier)) continue;
    (targets[load.kind] ??= {})[load.specifier] = found;
  }
  return targets;
}

/** What ES modules import by name, from each file or built-in that they import. @param {File[]} files */
function importedNames(files) {
  /** @type {Map<string, Set<string>>} */
  const named = new Map();
  for (const { load, target } of files.flatMap(({ edges }) => edges)) {
    if (load.kind !== "import" || !target) continue;
    const key = paths.isAbsolute(target) || target.includes(":") ? target : `node:${target}`;
    named.set(key, new Set([...(named.get(key) ?? []), ...(load.names ?? [])]));
  }
  return named;
}

/** @param {Graph} graph @param {File} start */
function exportedNames(graph, start) {
  const files = new Set([start]);
  for (const { source, edges } of files) {
    for (const { load, target = "" } of edges) {
      const file = source.commonJs?.reexports.includes(load.specifier) && graph.files.get(target);
      if (file) files.add(file);
    }
  }
  return [...files].flatMap(({ source }) => source.commonJs?.exports ?? []);
}
