// Compiles native/*.c into a module that shares the engine's memory and table. Clang itself runs as WebAssembly.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { LIBRARIES } from "./libraries.js";
import { PACKAGES, ROOT, filesIn, kept } from "./places.js";

/** @import { Tree } from "@yowasp/clang" */
/** @import { Library } from "./libraries.js" */

/** Where the engine's memory and table end. */
const ENGINE_MEMORY_BYTES = 18 << 16;
const ENGINE_TABLE_SIZE = 533;

const COMMON_FLAGS = ["-O2", "-fvisibility=hidden"];
const OWN_FLAGS = ["-std=c23", "-Wall", "-Wextra", "-Wshadow", "-Werror"];
const LINK_FLAGS = [
  ...["--no-entry", "--allow-undefined", "--import-memory", "--import-table", "--fatal-warnings"],
  ...["--no-stack-first", "-z", "stack-size=16"],
  ...[`--global-base=${ENGINE_MEMORY_BYTES}`, `--table-base=${ENGINE_TABLE_SIZE}`],
];
const BUILTINS = "/usr/lib/wasm32-unknown-wasip1/libclang_rt.builtins.a";

export async function compileNative() {
  const native = join(ROOT, "native");
  const headers = read(native, filesIn(native, ".h"), "");
  /** @type {Uint8Array[]} */
  const objects = [];
  for (const [name, { folder, sources, flags, edits }] of Object.entries(LIBRARIES)) {
    const top = join(PACKAGES, folder);
    const files = read(top, filesIn(top, ".h"), `${name}/`).map((file) => adapt(file, name));
    for (const file of read(top, sources, `${name}/`)) {
      objects.push(await compile(...adapt(file, name, edits), files, [...flags, `-I${name}`, includeFlag(name)]));
    }
    headers.push(...files);
  }
  for (const [path, source] of read(native, filesIn(native, ".c"), "")) {
    objects.push(await compile(path, source, headers, [...OWN_FLAGS, ...Object.keys(LIBRARIES).map(includeFlag)]));
  }
  const files = objects.map((object, index) => /** @type {File} */ ([`${index}.o`, object]));
  return run(["wasm-ld", ...LINK_FLAGS, ...files.map(([name]) => name), BUILTINS], files);
}

/** @typedef {[path: string, bytes: Uint8Array]} File */

/** @param {string} folder @param {string[]} paths @param {string} prefix @returns {File[]} */
function read(folder, paths, prefix) {
  return paths.map((path) => [prefix + path, readFileSync(join(folder, path))]);
}

/** @param {string} library */
function includeFlag(library) {
  return `-I${library}/include`;
}

/** @param {File} file @param {string} library @param {Library["edits"]} [edits] @returns {File} */
function adapt([path, bytes], library, edits) {
  // Clang's file system here has no "..".
  let text = new TextDecoder().decode(bytes).replaceAll('#include "../', '#include "');
  for (const [old, replacement] of edits?.[path.slice(library.length + 1)] ?? []) {
    if (!text.includes(old)) throw new Error(`${path} lacks ${old}`);
    text = text.replace(old, () => replacement);
  }
  return [path, new TextEncoder().encode(text)];
}

/** @param {string} path @param {Uint8Array} source @param {File[]} headers @param {string[]} flags */
function compile(path, source, headers, flags) {
  return run(["clang", "-c", ...COMMON_FLAGS, ...flags, path], [...headers, [path, source]]);
}

/** @param {string[]} command @param {File[]} files */
function run(command, files) {
  return kept([...command, ...files.flat()], async () => {
    const { Exit, commands, runLLVM } = await import("@yowasp/clang");
    const start = commands[command[0] === "clang" ? "clang" : "wasm-ld"];
    // Clang's own wrapper passes no options on, so this is what keeps the loading quiet.
    await runLLVM(undefined, {}, { fetchProgress() {} });
    try {
      return /** @type {Uint8Array} */ ((await start([...command.slice(1), "-o", "output"], tree(files)))?.output);
    } catch (error) {
      // Printed whole, it would show every file.
      throw error instanceof Exit ? new Error(`${command.join(" ")} failed`) : error;
    }
  });
}

/** @param {File[]} files */
function tree(files) {
  /** @type {Tree} */
  const top = {};
  for (const [path, bytes] of files) {
    const names = path.split("/");
    const name = names.pop() ?? "";
    names.reduce((folder, part) => /** @type {Tree} */ (folder[part] ??= {}), top)[name] = bytes;
  }
  return top;
}
