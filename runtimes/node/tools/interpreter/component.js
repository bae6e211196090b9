// Wraps the core module as a WASI 0.2 component.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { componentEmbed, componentNew } from "@bytecodealliance/jco-transpile/wasm-tools";

import { ROOT, filesIn } from "./places.js";

const WORLD = "world.wit";

/** @param {Uint8Array} binary */
export async function componentize(binary) {
  const folder = join(ROOT, "wit");
  const names = new Set([WORLD, ...filesIn(folder, ".wit")]);
  const witSource = [...names].map((name) => readFileSync(join(folder, name), "utf8")).join("\n");
  return componentNew(await componentEmbed({ binary, witSource }));
}
