// Writes small projects, builds them, and runs them under Node and in the host.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { HOST } from "./executa.mjs";

const MANIFEST = {
  name: "sample",
  display_name: "Sample",
  version: "1.0.0",
  description: "A sample.",
  tools: [{ name: "run", description: "Runs.", parameters: [] }],
};

/** Every project has this as serve.cjs. Its function takes the body of the one tool. */
const SERVE = `module.exports = (run) => require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method } = JSON.parse(line);
  const value = method === "invoke" && await (async () => run())().catch((error) => ({ thrown: error.stack }));
  const result = method === "describe" ? ${JSON.stringify(MANIFEST)} : method === "invoke" ? { success: true, data: { value } } : {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

export class Project {
  /** A file is text, an object for JSON, or `{ linkTo }`. Paths may climb one folder. */
  constructor(t, entry, files) {
    this.top = realpathSync(mkdtempSync(join(tmpdir(), "project-")));
    this.folder = join(this.top, "tool");
    this.entry = entry;
    t.after(() => rmSync(this.top, { recursive: true, force: true }));
    this.write({ "package.json": {}, "serve.cjs": SERVE, ...files });
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content.linkTo) symlinkSync(content.linkTo, path);
      else writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    }
  }

  host(...args) {
    const env = { ...process.env, EXECUTA_WASM_STATE_DIR: join(this.top, "state") };
    return spawnSync(HOST, args, { cwd: this.folder, env, encoding: "utf8" });
  }

  tryToBuild() {
    return this.host("build", "--entry", this.entry);
  }

  build() {
    const { status, stderr } = this.tryToBuild();
    assert.equal(status, 0, stderr);
    return this;
  }

  hosted() {
    const { stdout, stderr } = this.host("call", ".", "run");
    return valueIn(stdout, stderr, (answer) => answer.data ?? answer);
  }

  native() {
    const input = `${JSON.stringify({ id: 1, method: "invoke" })}\n`;
    const { stdout, stderr } = spawnSync(process.execPath, [this.entry], { cwd: this.folder, input, encoding: "utf8" });
    return valueIn(stdout, stderr, (frame) => frame.result.data);
  }

  /** Builds, and requires the same answer on both sides. */
  compare() {
    const expected = this.native();
    assert.deepEqual(this.build().hosted(), expected);
    return expected;
  }
}

function valueIn(stdout, stderr, dataOf) {
  assert.ok(stdout, stderr);
  const { value } = dataOf(JSON.parse(stdout));
  assert.ok(value !== undefined && !value.thrown, `${value?.thrown ?? stdout}\n${stderr}`);
  return value;
}

/** The files of a package in `folder`. */
export function installed(name, manifest, files, folder = `node_modules/${name}`) {
  const all = { "package.json": { name, version: "1.0.0", ...manifest }, ...files };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${folder}/${path}`, content]));
}
