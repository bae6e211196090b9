// Joins the engine and our native module into one.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

import { edit } from "./edit.js";
import { STACK_POINTER, padFrames } from "./frames.js";
import { ENGINE, PACKAGES, kept } from "./places.js";
import { addShortcuts } from "./shortcuts.js";

/** The engine's `perform_promise_then`, which it does not export. */
const PROMISE_THEN = "$427";
const PROMISE_THEN_TYPE = "(param i32 i64 i32 i32) (result i32)";

/** What the engine imports for its own JavaScript wrapper and for printing, neither of which is used. */
const UNUSED_IMPORT = /^ \(import "\w+" "(?:host_(?!get_timezone)\w+|fd_\w+)" \((func .*)\)\)\n/gm;

/** The engine is compiled for size, and the host makes every call check the time. This gains a tenth or more. */
// Without the last three passes, the interpreter's frames would be thirty times as large.
const INLINING = [
  "--always-inline-max-function-size",
  "40",
  "--inlining",
  "--simplify-locals",
  "--coalesce-locals",
  "--reorder-locals",
];

const SOURCES = ["link.js", "frames.js", "shortcuts.js"].map((name) => readFileSync(new URL(name, import.meta.url)));

const FEATURES = [
  ...["bulk-memory", "bulk-memory-opt", "call-indirect-overlong", "multivalue", "mutable-globals"],
  ...["nontrapping-float-to-int", "reference-types", "sign-ext", "simd"],
].map((feature) => `--enable-${feature}`);

/** @param {Uint8Array} native */
export function link(native) {
  const engine = readFileSync(ENGINE);
  return kept([...SOURCES, engine, native], async () => {
    const nativeText = adaptNative(await disassemble(native));
    const engineText = adaptEngine(addShortcuts(padFrames(await disassemble(engine))), nativeText);
    const inputs = { "engine.wat": engineText, "native.wat": nativeText };
    const merged = binaryen("wasm-merge", ["engine.wat", "env", "native.wat", "native"], inputs);
    const imports = WebAssembly.Module.imports(new WebAssembly.Module(merged));
    const lacking = imports.filter(({ module }) => !module.startsWith("wasi:"));
    if (lacking.length > 0) throw new Error(`nothing defines ${lacking.map(({ name }) => name)}`);
    return binaryen("wasm-opt", ["in", ...INLINING], { in: merged });
  });
}

/** It takes the engine's stack, so that the engine's checks of depth count its frames. @param {string} text */
function adaptNative(text) {
  text = edit(text, /^ \(global \$__stack_pointer .*\n/m, "");
  const stack = `(import "env" "__stack_pointer" (global $__stack_pointer (mut i32)))`;
  return edit(text, /^ \(import /m, ` ${stack}\n$&`);
}

/** @param {string} text @param {string} native */
function adaptEngine(text, native) {
  const pages = /\(memory \S+ (\d+)\)/.exec(native)?.[1];
  const slots = /\(table \S+ (\d+) funcref\)/.exec(native)?.[1];
  text = edit(text, /^( \(memory \S+) \d+/m, `$1 ${pages}`);
  text = edit(text, /^( \(table \S+) \d+/m, `$1 ${slots}`);

  const stubs = [...text.matchAll(UNUSED_IMPORT)].map(([, head]) => `(${head} (unreachable))`);
  text = edit(text, UNUSED_IMPORT, "");
  text = edit(text, /^ \(import "\w+"/gm, ` (import "native"`);

  const hook = `(import "native" "promise_then" (func $promise_then ${PROMISE_THEN_TYPE}))`;
  text = edit(text, new RegExp(`\\(call \\${PROMISE_THEN}$`, "gm"), "(call $promise_then");
  text = edit(text, /^ \(import /m, ` ${hook}\n$&`);
  const original = `(export "perform_promise_then" (func ${PROMISE_THEN}))`;
  const setter = `(func (export "set_stack_pointer") (param i32) (global.set ${STACK_POINTER} (local.get 0)))`;
  return `${text.trimEnd().slice(0, -1)}${[original, setter, ...stubs].join("\n")})`;
}

/** @param {Uint8Array} wasm */
async function disassemble(wasm) {
  const text = await kept(["text", wasm], async () => binaryen("wasm-dis", ["in"], { in: wasm }));
  return new TextDecoder().decode(text);
}

/** @param {string} tool @param {string[]} words @param {Record<string, string | Uint8Array>} files */
function binaryen(tool, words, files) {
  const cwd = mkdtempSync(join(tmpdir(), "executa-wasm-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    const command = [join(PACKAGES, "binaryen/bin", tool), ...words, ...FEATURES, "-o", "out"];
    execFileSync(process.execPath, command, { cwd, stdio: "inherit" });
    return readFileSync(join(cwd, "out"));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
