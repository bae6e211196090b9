import { invalidArgValue } from "../errors";
import { NEEDS_PREFIX, builtInNames, isBuiltIn } from "../loader/built-ins";
import { Module, requireOf } from "../loader/commonjs";
import { syncBuiltIns } from "../loader/es-modules";
import { resolveImport } from "../loader/import-resolution";
import { resolver } from "../loader/resolution";
import { COMMONJS_HEAD } from "../loader/shared/format.js";
import { isAbsolute, join, parent } from "../loader/shared/paths.js";
import { splitUrl } from "../loader/urls";
import { refuse } from "../refusals";

const compileCacheStatus = Object.freeze({ __proto__: null, FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 });

function pathFrom(location: unknown, name: string): string {
  const text = typeof location === "string" ? location : Object(location).href;
  if (typeof text === "string" && text.startsWith("file:")) return splitUrl(text)[0];
  if (typeof location === "string" && isAbsolute(location)) return location;
  throw invalidArgValue(name, location, "must be a file URL object, file URL string, or absolute path string");
}

function createRequire(location: unknown) {
  const filename = pathFrom(location, "filename").replace(/\/$/, "/noop.js");
  const module = new Module(filename);
  return requireOf(Object.assign(module, { filename, paths: Module._nodeModulePaths(parent(filename)) }));
}

function findPackageJSON(specifier: unknown, base: unknown = specifier): string | undefined {
  const [path] = resolveImport(`${specifier}`, pathFrom(base, "base"));
  const folder = resolver.scope(parent(path))?.folder;
  return folder && join(folder, "package.json");
}

const absent = (what: string) => () => {
  throw refuse(what, "`build` compiles the program's code, TypeScript included");
};

export default Object.assign(Module, {
  Module,
  builtinModules: Object.freeze(builtInNames.filter((name) => !NEEDS_PREFIX.test(name)).sort()),
  globalPaths: [],
  constants: { compileCacheStatus },
  wrapper: [COMMONJS_HEAD, "\n});"],
  wrap: (text: string) => `${COMMONJS_HEAD}${text}\n});`,
  isBuiltin: (name: string) => isBuiltIn(name) && !name.startsWith("wasi:"),
  createRequire,
  findPackageJSON,
  syncBuiltinESMExports: syncBuiltIns,
  _findPath: (request: string, folders?: string[]) =>
    (isAbsolute(request)
      ? [resolver.resolve(request, "/", "require")]
      : (folders ?? []).map((folder) => resolver.resolve(`./${request}`, folder, "require"))
    ).find(Boolean) ?? false,
  // NODE_PATH is read at each lookup.
  _initPaths() {},
  // Code is compiled already, and traces are mapped without being asked.
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED }),
  getCompileCacheDir: () => undefined,
  flushCompileCache() {},
  findSourceMap: () => undefined,
  getSourceMapsSupport: () => ({ enabled: false, nodeModules: false, generatedCode: false }),
  setSourceMapsSupport() {},
  register: absent("module.register"),
  registerHooks: absent("module.registerHooks"),
  stripTypeScriptTypes: absent("module.stripTypeScriptTypes"),
});
