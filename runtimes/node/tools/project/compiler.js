// Compiles JavaScript to bytecode, with the same engine that will run it.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { EvalFlags, QuickJS } from "quickjs-wasi";

import { forEngine } from "../../src/loader/shared/format.js";

const wasm = await WebAssembly.compile(
  readFileSync(createRequire(import.meta.url).resolve("quickjs-wasi/quickjs.wasm")),
);
// The engine loads a module's imports even to compile it, though none of them shapes the bytecode.
const moduleLoader = { normalize: () => "<any>", load: () => "" };

/** @type {QuickJS | undefined} */
let engine;

/** @param {string} name @param {string} text @param {boolean} isModule */
export async function compile(name, text, isModule) {
  engine ??= await QuickJS.create({ wasm, moduleLoader });
  try {
    const type = isModule ? EvalFlags.TYPE_MODULE : EvalFlags.TYPE_GLOBAL;
    return { name, bytes: engine.compile(forEngine(text, isModule), name, type), isText: false };
  } catch (error) {
    engine = undefined; // It may have trapped.
    console.error(`warning: the engine cannot compile ${name}: ${Object(error).message}`);
    return { name, bytes: Buffer.from(text), isText: true };
  }
}
