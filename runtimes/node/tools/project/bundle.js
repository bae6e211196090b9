// Bundles a project as version 0.1 did, whose packages may work only in their builds for browsers.

import { build } from "esbuild";

import { extension, isInPackage, join } from "../../src/loader/shared/paths.js";
import { fromHost } from "./disk.js";
import { Reach } from "./graph.js";
import { analyse, describe } from "./source.js";

/** @type {Record<string, import("esbuild").Loader>} */
const LOADERS = { ".ts": "ts", ".mts": "ts", ".cts": "ts", ".json": "json" };

/**
 * Makes the bundle the graph's one file, and gives the files in it. Gives nothing if it cannot be made.
 * @param {import("./graph.js").Graph} graph @param {string} project @param {string} entry
 */
export async function addBundle(graph, project, entry) {
  /** @type {import("esbuild").Plugin} */
  const overrides = {
    name: "overrides",
    setup({ onLoad }) {
      onLoad({ filter: /./ }, ({ path }) => {
        const contents = graph.disk.override(fromHost(path));
        return contents === undefined ? null : { contents, loader: LOADERS[extension(path)] ?? "js" };
      });
    },
  };
  const result = await build({
    absWorkingDir: project,
    entryPoints: [entry],
    outfile: "bundle.js",
    write: false,
    bundle: true,
    format: "esm",
    platform: "browser",
    conditions: ["executa-wasm", "worker", "module"],
    target: "firefox128",
    // Builds for browsers count on it, and Node has none.
    banner: { js: "globalThis.self ??= globalThis;" },
    external: ["wasi:*"],
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    plugins: [overrides],
    logLevel: "silent",
  }).catch((error) => (error.errors ? undefined : Promise.reject(error)));
  if (!result) return undefined;

  const [map, code] = [".map", ".js"].map(
    (ending) => result.outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "",
  );
  const { sources, mappings } = JSON.parse(map ?? "");
  const file = analyse(code ?? "", true);
  // The bundler leaves these to fail when they run, and Node's rules can serve them.
  if (file.found.loads.some(({ kind, need }) => kind === "require" && need > 0)) return undefined;

  const source = describe(file, true);
  source.notes = { ...source.notes, sources, mappings };
  graph.files.set(entry, { path: entry, reach: Reach.certain, source, edges: [] });
  const inputs = Object.keys(result.metafile.inputs).map((path) => join(project, path));
  return inputs.filter((path) => !isInPackage(path) && graph.disk.isFile(path));
}
