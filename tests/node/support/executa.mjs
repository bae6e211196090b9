// Starts runner.js under Node or in the host, and calls its tools. `make test-node` builds it first.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const ZONE = "America/New_York";

export const HOST = process.env.EXECUTA_WASM ?? join(PROJECT, "../../target/debug/executa-wasm");
const MODULE = join(PROJECT, "probes.wasm");

export class Executa {
  log = "";
  #pending = new Map();
  #lastId = 0;
  #folder;
  #child;
  #closed;

  /** Each side starts in an empty home folder. */
  static native({ env = {}, timezone = ZONE } = {}) {
    return new Executa((folder) => {
      const [HOME, TMPDIR] = ["home", "tmp"].map((name) => join(folder, name));
      [HOME, TMPDIR].forEach((path) => mkdirSync(path));
      const options = { cwd: HOME, env: { ...env, HOME, TMPDIR, TZ: timezone, LANG: "en_US.UTF-8" } };
      return spawn(process.execPath, [join(PROJECT, "runner.js")], options);
    });
  }

  /** `config` has further lines of the module's table, such as `http = […]`. The guest does not see `hostEnv`. */
  static hosted({ env = {}, timezone = ZONE, config = "", hostEnv = {} } = {}) {
    return new Executa((folder) => {
      const path = join(folder, "executa-wasm.toml");
      const strings = (table) => Object.entries(table).map(([key, text]) => `${key} = ${JSON.stringify(text)}`);
      const lines = [...strings({ path: MODULE, mode: "shared", timezone }), `env = { ${strings(env)} }`];
      writeFileSync(path, ["[modules.probes]", ...lines, config].join("\n"));
      const options = { env: { ...process.env, ...hostEnv, EXECUTA_WASM_STATE_DIR: join(folder, "state") } };
      return spawn(HOST, ["run", path], options);
    });
  }

  constructor(start) {
    this.#folder = mkdtempSync(join(tmpdir(), "probes-"));
    this.#child = start(this.#folder);
    this.#child.stderr.setEncoding("utf8").on("data", (text) => (this.log += text));
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      const frame = JSON.parse(line);
      this.#pending.get(frame.id)?.(frame);
      this.#pending.delete(frame.id);
    });
    this.#closed = once(this.#child, "close").then(() => {
      for (const answer of this.#pending.values()) answer({ error: { message: "it has ended" } });
    });
  }

  /** Gives the whole frame of the answer. */
  request(method, params) {
    const id = ++this.#lastId;
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return new Promise((resolve) => this.#pending.set(id, resolve));
  }

  /** Gives the tool's value, and throws if it has none. */
  async call(tool, args) {
    const { result, error } = await this.request("invoke", { tool, arguments: args });
    if (result?.success) return result.data.value;
    throw new Error(`${result?.error ?? error.message}\n${this.log}`);
  }

  probe(file, name, input) {
    return this.call("probe", { file, name, input });
  }

  /** Once this has ended, `log` is whole. */
  async close() {
    this.#child.kill();
    await this.#closed;
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
