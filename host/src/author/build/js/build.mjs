// Usage: node build.mjs ENTRY OUTPUT ESBUILD COMPONENTIZE_JS
//
// Bundles a program and makes it a component. The last two arguments are the folders
// of those packages. componentize-js is used as a library because its command cannot
// read a WIT file when installed with a recent jco.

import { readFile, writeFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

const LAST_CODE_POINT = 0x10ffff;

const [entry, output, esbuildFolder, componentizeFolder] = process.argv.slice(2);
/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const bundle = beside("bundle.js");

/** @type {import("esbuild")} */
const esbuild = createRequire(import.meta.url)(esbuildFolder);

/** @type {import("esbuild").Plugin} */
const sandbox = {
  name: "executa-wasm",
  setup(build) {
    build.onResolve({ filter: /^executa:program$/ }, () => ({ path: entry }));
    build.onResolve(
      { filter: /^(node:.*|[a-z_0-9/]+)$/ },
      async ({ path, pluginData, ...from }) => {
        if (pluginData === sandbox || !isBuiltin(path)) return undefined;
        // A package may stand in for the built-in, or its user may do without it.
        const { importer, kind, resolveDir } = from;
        const found = await build.resolve(path, {
          importer,
          kind,
          resolveDir,
          pluginData: sandbox,
        });
        if (found.errors.length === 0 || kind !== "import-statement") return undefined;
        const text = `"${path}" is part of Node.js, and the sandbox has only web APIs; use a package that also runs in browsers`;
        return { errors: [{ text }] };
      },
    );
  },
};

/** @param {Record<string, string>} properties @param {"warning" | "error"} logLevel */
async function writeBundle(properties, logLevel) {
  // esbuild overlooks a property inside a class, so every literal that could hold one becomes a call.
  const keepLiterals = Object.keys(properties).length === 0;
  try {
    await esbuild.build({
      entryPoints: [beside("launcher.js")],
      outfile: bundle,
      bundle: true,
      format: "esm",
      platform: "browser",
      // A worker's build of a package needs no DOM, as a browser's may.
      conditions: ["worker", "module"],
      target: "firefox128",
      supported: {
        "regexp-sticky-and-unicode-flags": keepLiterals,
        "regexp-set-notation": keepLiterals,
      },
      define: { EXECUTA_UNICODE_PROPERTIES: JSON.stringify(properties) },
      external: ["wasi:*"],
      plugins: [sandbox],
      logLevel,
    });
  } catch (error) {
    // esbuild has printed its own errors.
    if (!Object(error).errors) throw error;
    process.exit(1);
  }
}

/**
 * The table for unicode.js, worked out with Node's own regular expressions.
 * @param {string} code
 */
function unicodeProperties(code) {
  /** @type {Record<string, string>} */
  const properties = {};
  for (const escape of new Set(code.match(/\\[pP]\{[\w=]+\}/g))) {
    let pattern;
    try {
      pattern = new RegExp(escape, "u");
    } catch {
      continue; // Text that only looks like a property.
    }
    properties[escape] = ranges(pattern);
  }
  return properties;
}

/** @param {RegExp} pattern */
function ranges(pattern) {
  let text = "";
  let inRange = false;
  for (let point = 0; point <= LAST_CODE_POINT + 1; point++) {
    const matches = point <= LAST_CODE_POINT && pattern.test(String.fromCodePoint(point));
    if (matches && !inRange) text += `\\u{${point.toString(16)}}`;
    if (inRange && !matches) text += `-\\u{${(point - 1).toString(16)}}`;
    inRange = matches;
  }
  return text;
}

await writeBundle({}, "warning");
await writeBundle(unicodeProperties(await readFile(bundle, "utf8")), "error");

/** @type {import("@bytecodealliance/componentize-js")} */
const { componentize } = await import(
  pathToFileURL(join(componentizeFolder, "src/componentize.js")).href
);
const options = {
  sourcePath: bundle,
  witWorld: await readFile(beside("world.wit"), "utf8"),
  disableFeatures: [/** @type {const} */ ("fetch-event")],
};
try {
  await writeFile(output, (await componentize(options)).component);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
