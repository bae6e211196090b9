// Runs the runtime's bundle in the engine, and makes the memory that results the module's first.

import process from "node:process";

const SECTION = { memory: 5, export: 7, start: 8, data: 11, dataCount: 12 };
const HEADER_BYTES = 8;
const PAGE_BYTES = 1 << 16;
/** The engine's stack is the start of its memory. */
const STACK_BYTES = 1 << 20;
const KEPT_EXPORTS = ["memory", "cabi_realloc", "wasi:cli/run@0.2.0#run"];
const [I32_CONST, END] = [0x41, 0x0b];

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => void} _initialize
 * @property {(block: number, old: number, alignment: number, bytes: number) => number} cabi_realloc
 * @property {(bytecode: number, length: number) => number} prepare
 */

/** @param {Uint8Array} wasm @param {Uint8Array} bytecode */
export async function snapshot(wasm, bytecode) {
  const memory = await prepare(wasm, bytecode);
  const used = memory.subarray(STACK_BYTES, memory.findLastIndex(Boolean) + 1);
  const segment = [0, I32_CONST, ...leb(STACK_BYTES), END, ...leb(used.length)];

  const parts = [wasm.subarray(0, HEADER_BYTES)];
  for (const [id, original] of sections(wasm)) {
    if (id === SECTION.start || id === SECTION.dataCount) continue;
    let body = original;
    if (id === SECTION.memory) body = Uint8Array.of(1, 0, ...leb(memory.length / PAGE_BYTES));
    if (id === SECTION.export) body = keptExports(body);
    if (id === SECTION.data) body = Buffer.concat([Uint8Array.of(1, ...segment), used]);
    parts.push(Uint8Array.of(id, ...leb(body.length)), body);
  }
  return Buffer.concat(parts);
}

/** @param {Uint8Array} wasm @param {Uint8Array} bytecode */
async function prepare(wasm, bytecode) {
  const module = await WebAssembly.compile(/** @type {BufferSource} */ (wasm));
  const memory = () => Buffer.from(engine.memory.buffer);
  /** Only enough of WASI to print why the bundle failed. @type {Record<string, (...words: number[]) => unknown>} */
  const stderr = {
    "get-stderr": () => 1,
    "[method]output-stream.check-write": (_, at = 0) =>
      memory()
        .fill(0, at, at + 16)
        .fill(1, at + 12, at + 13),
    "[method]output-stream.write": (_, at = 0, length = 0) =>
      process.stderr.write(memory().toString("utf8", at, at + length)),
  };
  /** @type {WebAssembly.Imports} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    const refuse = () => {
      throw new Error(`the runtime calls ${name} of ${from} before the snapshot; use onStart`);
    };
    (imports[from] ??= {})[name] = stderr[name] ?? refuse;
  }
  const engine = /** @type {Exports} */ ((await WebAssembly.instantiate(module, imports)).exports);
  engine._initialize();
  const address = engine.cabi_realloc(0, 0, 1, bytecode.length);
  memory().set(bytecode, address);
  if (!engine.prepare(address, bytecode.length)) throw new Error("the runtime's bundle failed");
  return memory();
}

/** @param {Uint8Array} wasm @returns {Generator<[number, Uint8Array]>} */
function* sections(wasm) {
  for (const reader = new Reader(wasm.subarray(HEADER_BYTES)); reader.rest.length > 0;) {
    yield [reader.number(), reader.bytes()];
  }
}

/** @param {Uint8Array} section */
function keptExports(section) {
  const reader = new Reader(section);
  const kept = [];
  for (let count = reader.number(); count > 0; count--) {
    const [name, kind, index] = [reader.bytes(), reader.number(), reader.number()];
    if (!KEPT_EXPORTS.includes(new TextDecoder().decode(name))) continue;
    kept.push([name.length, ...name, kind, ...leb(index)]);
  }
  return Uint8Array.of(kept.length, ...kept.flat());
}

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.rest = bytes;
  }

  number() {
    const digits = this.#take(this.rest.findIndex((byte) => byte < 0x80) + 1);
    return digits.reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0);
  }

  bytes() {
    return this.#take(this.number());
  }

  /** @param {number} length */
  #take(length) {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }
}

/** LEB128 that reads the same signed and unsigned. @param {number} value @returns {number[]} */
function leb(value) {
  return value < 0x40 ? [value] : [(value & 0x7f) | 0x80, ...leb(value >>> 7)];
}
