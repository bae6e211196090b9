// ES modules. The engine links and evaluates them; this finds each one, and wraps what is not one.

import { Buffer } from "node:buffer";

import { codedError } from "../errors";
import { FULFILLED, type Handle, REJECTED, engine } from "../native/modules";
import { builtIn } from "./built-ins";
import { compile, compileText, engineName, isEsModule } from "./code";
import { Module, interplay } from "./commonjs";
import { image, nameOf, pathOf, unitAt, unitNamed } from "./image";
import { type Address, resolveImport, resolveToUrl } from "./import-resolution";
import { extension, isAbsolute, parent } from "./shared/paths.js";
import { urlOf } from "./urls";

class Entry {
  handle: Handle | undefined;
  /** By specifier. */
  imports = new Map<string, Entry>();
  /** Why it, or one of its own imports, could not be loaded. */
  failure: { error: unknown } | undefined;
  evaluation: Promise<void> | undefined;
  /** What `require` gives. */
  exports: unknown;
  /** These two are for a module that wraps a value. */
  exportNames: string[] = [];
  hasOwnDefault = false;

  constructor(
    readonly name: string,
    readonly path: string,
    readonly suffix: string,
  ) {}
}

/** The engine frees modules that others still point to when an import fails, so it is given this one. */
const NOTHING = "<nothing>";

/** By the engine's name. */
const entries = new Map<string, Entry>();
/** The files whose top level waits for a `require`, or is the CommonJS file that an import runs. */
const running = new Set<string>();
let evaluationDepth = 0;
let nothing: Handle | undefined;

function entryAt([path, suffix]: Address): Entry {
  const name = engineName(path) + suffix;
  let entry = entries.get(name);
  if (!entry) entries.set(name, (entry = new Entry(name, path, suffix)));
  return entry;
}

function nameImport(importer: string, specifier: string): string {
  const from = entries.get(importer) ?? entryAt([pathOfName(importer), ""]);
  try {
    let target = from.imports.get(specifier);
    if (!target) from.imports.set(specifier, (target = entryAt(resolveImport(specifier, from.path))));
    return target.failure && target.handle === undefined ? NOTHING : target.name;
  } catch (error) {
    from.failure ??= { error };
    return NOTHING;
  }
}

function load(name: string): Handle {
  const entry = entries.get(name);
  try {
    if (entry) return (entry.handle ??= create(entry));
  } catch (error) {
    entry!.failure ??= { error };
  }
  return (nothing ??= engine.fromValues(NOTHING, { names: [], values: () => [] }));
}

function create(entry: Entry): Handle {
  const { path, suffix } = entry;
  if (path.startsWith("data:")) return fromDataUrl(entry);
  if (!isAbsolute(path)) return wrap(entry, () => builtIn(path), image().named[path], true);
  if (extension(path) === ".json") return wrap(entry, () => Module._load(path), image().named[nameOf(path) ?? ""]);
  if (!isEsModule(path)) {
    const { names, wasModule } = unitAt(path) ?? {};
    entry.hasOwnDefault = wasModule === true;
    return wrap(entry, () => whileRunning(path, () => Module._load(path)), names, !names);
  }
  const handle = compile(path, true) as Handle;
  Object.assign(engine.metaOf(handle), {
    dirname: parent(path),
    filename: path,
    main: path === pathOf(image().entry),
    resolve: (specifier: unknown) => resolveToUrl(`${specifier}`, path),
    url: urlOf(path) + suffix,
  });
  return handle;
}

/** With `listsKeys`, the value is made at once, as only it can tell its names. */
function wrap(entry: Entry, make: () => unknown, known: string[] = [], listsKeys = false): Handle {
  const names = [...new Set(["default", ...known, ...(listsKeys ? Object.keys(Object(make())) : [])])];
  entry.exportNames = names;
  return engine.fromValues(entry.name, { names, values: () => valuesOf(make(), entry) });
}

function valuesOf(exports: unknown, { exportNames, hasOwnDefault }: Entry): unknown[] {
  return exportNames.map((name) => {
    try {
      return name === "default" && !hasOwnDefault ? exports : Object(exports)[name];
    } catch {
      return undefined; // As in Node, a getter that throws does not fail the import.
    }
  });
}

function fromDataUrl(entry: Entry): Handle {
  const [, type = "", encoding, body = ""] = /^data:([^;,]*)[^,]*?(;base64)?,(.*)$/s.exec(entry.path) ?? [];
  const text = encoding ? Buffer.from(decodeURIComponent(body), "base64").toString() : decodeURIComponent(body);
  if (type === "application/json") return wrap(entry, () => JSON.parse(text));
  if (!/^(text|application)\/javascript$/.test(type)) {
    throw codedError(RangeError, "ERR_UNKNOWN_MODULE_FORMAT", `Unknown module format: ${type} for URL ${entry.path}`);
  }
  const handle = compileText(text, entry.name, true) as Handle;
  Object.assign(engine.metaOf(handle), { url: entry.path });
  return handle;
}

function whileRunning<T>(path: string | undefined, work: () => T): T {
  if (path === undefined || running.has(path)) return work();
  running.add(path);
  try {
    return work();
  } finally {
    running.delete(path);
  }
}

/** Loads it with all that it imports, and gives those. */
function loadGraph(root: Entry): Set<Entry> {
  if (!root.failure) engine.loadImports(load(root.name));
  // Bytecode has one name, so the imports of an instance with a suffix are listed under the plain one.
  const graph = new Set([root]);
  for (const entry of graph) {
    if (entry.failure) throw entry.failure.error;
    for (const target of entry.imports.values()) graph.add(target);
    const plain = entry.suffix && entries.get(engineName(entry.path));
    if (plain) graph.add(plain);
  }
  return graph;
}

function evaluate(entry: Entry): Promise<void> {
  evaluationDepth++;
  try {
    return (entry.evaluation ??= whileRunning(entry.path, () => engine.evaluate(entry.handle!)));
  } catch (error) {
    entry.failure = { error };
    throw error;
  } finally {
    evaluationDepth--;
  }
}

export async function importModule(specifier: string, importer: string): Promise<unknown> {
  const entry = entryAt(resolveImport(specifier, importer));
  if (!entry.evaluation) loadGraph(entry);
  await evaluate(entry);
  return engine.namespaceOf(entry.handle!);
}

export function runEsModule(path: string): Promise<void> {
  const entry = entryAt([path, ""]);
  loadGraph(entry);
  return evaluate(entry);
}

interplay.requireEsModule = (path, from) => {
  const entry = entryAt([path, ""]);
  if (entry.exports !== undefined) return entry.exports;
  const graph = [...loadGraph(entry)];
  const isRunning = ({ path }: Entry) => running.has(path) || (evaluationDepth > 0 && path === from);
  if (graph.some(isRunning)) {
    throw codedError(
      Error,
      "ERR_REQUIRE_CYCLE_MODULE",
      `Cannot require() ES Module ${path} in a cycle. (from ${from})`,
    );
  }
  if (graph.some(({ path }) => unitAt(path)?.awaits)) throw awaitsError(path, from);

  const evaluation = whileRunning(from, () => evaluate(entry));
  if (engine.stateOf(evaluation) === REJECTED) {
    evaluation.catch(() => {});
    throw engine.resultOf(evaluation);
  }
  if (engine.stateOf(evaluation) !== FULFILLED) throw awaitsError(path, from);
  return (entry.exports = exportsFor(entry));
};

function awaitsError(path: string, from: string | undefined): Error {
  const message =
    "require() cannot be used on an ESM graph with top-level await. Use import() instead. " +
    `To see where the top-level await comes from, use --experimental-print-required-tla.\n  From ${from} \n  Requiring ${path} `;
  return codedError(Error, "ERR_REQUIRE_ASYNC_MODULE", message);
}

/** Compiled code looks for `__esModule` before it takes a default export. */
function exportsFor(entry: Entry): unknown {
  const namespace = engine.namespaceOf(entry.handle!);
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  const facade = new Entry(`<required ${entry.name}>`, entry.path, "");
  entries.set(facade.name, facade);
  facade.imports.set("it", entry);
  const text = 'export * from "it"; export { default } from "it"; export const __esModule = true;';
  const handle = compileText(text, facade.name, true) as Handle;
  void engine.evaluate(handle);
  return engine.namespaceOf(handle);
}

/** Brings the named imports of built-ins up to date with what a program has patched. */
export function syncBuiltIns(): void {
  for (const entry of entries.values()) {
    const { path, handle, exportNames } = entry;
    if (path.startsWith("node:") && handle) engine.setExports(handle, exportNames, valuesOf(builtIn(path), entry));
  }
}

/** Code from `eval` or `new Function` has no file, and imports as the entry would. */
function pathOfName(name: string): string {
  if (unitNamed(name)) return pathOf(name);
  return entries.get(name)?.path ?? (isAbsolute(name) ? name : pathOf(image().entry));
}

engine.setHooks(nameImport, load, (importer, specifier) => importModule(specifier, pathOfName(importer)));
