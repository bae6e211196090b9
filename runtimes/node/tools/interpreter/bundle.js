// Bundles src/ with the packages that it uses, as the engine's bytecode.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";
import { CompileFlags, EvalFlags, QuickJS } from "quickjs-wasi";

import { ENGINE, ROOT, filesIn } from "./places.js";
import { zonesModule } from "./zones.js";

/** What stack traces call the runtime's own code. */
const FILE_NAME = "node:internal";
const [MODULES, GLOBALS] = [join(ROOT, "src/modules"), join(ROOT, "src/globals")];

/**
 * The modules that exist only in the bundle. src/generated.d.ts has their types.
 * @type {Record<string, (zones: string) => string>}
 */
const GENERATED = {
  "executa:modules": () => {
    const names = filesIn(MODULES, ".ts").map((path) => path.slice(0, -".ts".length));
    return `export default { ${names.map((name) => `"${name}": () => require("node:${name}")`)} }`;
  },
  "executa:zones": zonesModule,
  "executa:globals": () => {
    const paths = filesIn(GLOBALS, ".ts").map((path) => `./globals/${path}`);
    return paths.map((path) => `import "${path}";`).join("\n");
  },
};

/** @param {string} zones A folder of TZif files. */
export async function bundle(zones) {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/main.ts"],
    bundle: true,
    write: false,
    format: "cjs",
    platform: "neutral",
    mainFields: ["main", "module"],
    target: "es2024",
    tsconfigRaw: { compilerOptions: { useDefineForClassFields: true } },
    banner: { js: '(function (NATIVE_BINDINGS) { "use strict"; var module = {};' },
    footer: { js: "return module.exports.main; })" },
    plugins: [builtIns(zones)],
    logLevel: "warning",
  });
  const engine = await QuickJS.create({ wasm: readFileSync(ENGINE) });
  const source = outputFiles[0]?.text ?? "";
  return engine.compile(source, FILE_NAME, EvalFlags.TYPE_GLOBAL, CompileFlags.STRIP_SOURCE);
}

/**
 * "node:NAME" and "NAME" are the default export of src/modules/NAME.ts, and so is "NAME/", as readable-stream asks.
 * @param {string} zones @returns {import("esbuild").Plugin}
 */
function builtIns(zones) {
  const resolveDir = join(ROOT, "src");
  return {
    name: "built-ins",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^executa:/ }, ({ path }) => ({ path, namespace: "generated" }));
      onLoad({ filter: /./, namespace: "generated" }, ({ path }) => ({
        contents: GENERATED[path]?.(zones),
        resolveDir,
      }));
      onResolve({ filter: /^(node:)?[a-z_\d/]+$/ }, ({ path }) => {
        const name = path.replace(/^node:|\/$/, "");
        return existsSync(join(MODULES, `${name}.ts`)) ? { path: name, namespace: "node" } : null;
      });
      onLoad({ filter: /./, namespace: "node" }, ({ path }) => ({
        contents: `module.exports = require("./names.ts").restoreNames(require("./modules/${path}.ts").default)`,
        resolveDir,
      }));
    },
  };
}
