// `require`, with the members of `Module` that packages call and patch.

import { invalidArgValue, plainCodedError, validateString } from "../errors";
import { working } from "../fs/resolve";
import { refuse } from "../refusals";
import { builtIn, isBuiltIn } from "./built-ins";
import { compile, compileText, isEsModule } from "./code";
import { readText } from "./files";
import { knownTarget, unitAt } from "./image";
import { resolver } from "./resolution";
import { baseName, extension, isAbsolute, isRelative, join, packageFolders, parent } from "./shared/paths.js";

type Wrapper = (this: unknown, ...variables: unknown[]) => unknown;
type Handler = (module: Module, filename: string) => void;

/** es-modules.ts sets this. Each kind of module can load the other. */
export const interplay = {} as { requireEsModule(path: string, from: string | undefined): unknown };

const searchPaths = new Map<string, string[]>();

export class Module {
  id: string;
  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: Module[] = [];
  declare paths: string[] | undefined;
  #parent: Module | null | undefined;

  static _cache: Record<string, Module | undefined> = Object.create(null);
  static _pathCache: Record<string, string> = Object.create(null);
  static _extensions: Record<string, Handler | undefined> = Object.assign(Object.create(null), {
    ".js": loadScript,
    ".json": loadJson,
    ".node": loadAddon,
  });

  constructor(id = "", from?: Module | null) {
    this.id = id;
    this.path = id.includes("/") ? parent(id) : ".";
    this.#parent = from;
    from?.children?.push(this);
  }

  get parent(): Module | null | undefined {
    return #parent in this ? this.#parent : undefined;
  }

  set parent(from) {
    this.#parent = from;
  }

  require(id: string): unknown {
    validateString(id, "id");
    if (id === "") throw invalidArgValue("id", id, "must be a non-empty string");
    return Module._load(id, this, false);
  }

  load(filename: string): void {
    this.filename = filename;
    this.paths = Module._nodeModulePaths(parent(filename));
    (Module._extensions[extension(filename)] ?? Module._extensions[".js"]!)(this, filename);
    this.loaded = true;
  }

  _compile(text: string, filename: string): unknown {
    return run(compileText(text, filename, false) as Wrapper, this, filename);
  }

  static _load(request: string, from?: Module | null, isMain = false): unknown {
    if (request.startsWith("node:")) return builtIn(request);
    const filename = Module._resolveFilename(request, from, isMain);
    const cached = Module._cache[filename];
    if (cached) {
      if (from?.children && !from.children.includes(cached)) from.children.push(cached);
      return cached.exports;
    }
    if (isBuiltIn(filename)) return builtIn(filename);

    const module = (Module._cache[filename] = new Module(filename, from));
    if (isMain) Object.assign(process, { mainModule: Object.assign(module, { id: "." }) });
    try {
      module.load(filename);
    } finally {
      if (!module.loaded) {
        delete Module._cache[filename];
        if (from?.children) from.children = from.children.filter((child) => child !== module);
      }
    }
    return module.exports;
  }

  static _resolveFilename(
    request: string,
    from?: Module | null,
    _isMain?: boolean,
    options?: { paths?: unknown },
  ): string {
    if (isBuiltIn(request)) return request;
    const starts = options?.paths;
    if (starts !== undefined && !Array.isArray(starts)) throw invalidArgValue("options.paths", starts);
    const found = starts ? searchFrom(starts, request) : search(request, from);
    if (found) return found;

    const requireStack: string[] = [];
    for (let module = from; module; module = module.parent) requireStack.push(module.filename ?? module.id);
    const stack = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
    throw plainCodedError(Error, "MODULE_NOT_FOUND", `Cannot find module '${request}'${stack}`, { requireStack });
  }

  static _nodeModulePaths(folder: string): string[] {
    let found = searchPaths.get(folder);
    if (!found) searchPaths.set(folder, (found = packageFolders(join(working.folder, folder))));
    return found.slice();
  }

  static _resolveLookupPaths(request: string, from?: Module | null): string[] | null {
    if (isBuiltIn(request)) return null;
    if (isRelative(request)) return [from?.filename ? parent(from.filename) : "."];
    return [...(from?.paths ?? [])];
  }
}

function search(request: string, from: Module | null | undefined): string | undefined {
  const file = from?.filename;
  const found =
    (file && knownTarget(unitAt(file), "require", request)) ||
    resolver.resolve(request, file ? parent(join(working.folder, file)) : working.folder, "require");
  if (found || isRelative(request) || isAbsolute(request)) return found;
  const added = [...(from?.paths ?? []), ...(process.env.NODE_PATH?.split(":") ?? [])];
  return added.map((folder) => resolver.resolveIn(join(working.folder, folder), request, "require")).find(Boolean);
}

function searchFrom(starts: string[], request: string): string | undefined {
  return starts.map((start) => resolver.resolve(request, join(working.folder, start), "require")).find(Boolean);
}

function loadScript(module: Module, filename: string): void {
  if (isEsModule(filename)) module.exports = interplay.requireEsModule(filename, module.parent?.filename ?? undefined);
  else run(compile(filename, false) as Wrapper, module, filename);
}

function loadJson(module: Module, filename: string): void {
  const text = readText(filename);
  try {
    module.exports = JSON.parse(text);
  } catch (error) {
    (error as Error).message = `${filename}: ${(error as Error).message}`;
    throw error;
  }
}

function loadAddon(_: Module, filename: string): void {
  throw refuse(`the native addon ${baseName(filename)}`, "use a package that is all JavaScript", "ERR_DLOPEN_FAILED");
}

function run(wrapper: Wrapper, module: Module, filename: string): unknown {
  return wrapper.call(module.exports, module.exports, requireOf(module), module, filename, parent(filename));
}

export function requireOf(module: Module) {
  // Named by its key, as the bundler would rename a function called `require`.
  const { require: load } = { require: (id: string) => module.require(id) };
  function resolve(request: string, options?: { paths?: unknown }): string {
    validateString(request, "request");
    return Module._resolveFilename(request, module, false, options);
  }
  resolve.paths = (request: string) => (
    validateString(request, "request"),
    Module._resolveLookupPaths(request, module)
  );
  return Object.assign(load, {
    resolve,
    main: process.mainModule,
    extensions: Module._extensions,
    cache: Module._cache,
  });
}
