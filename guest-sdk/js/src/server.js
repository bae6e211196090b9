// The conversation with Anna: one JSON-RPC frame to a line, and invokes that may overlap.

import process from "node:process";

import * as platform from "#platform";

import { checkArguments } from "./arguments.js";
import { createContext } from "./context.js";
import * as errors from "./errors.js";
import { describe, handshake } from "./manifest.js";
import { asObject, isObject } from "./wire.js";

/**
 * @import * as api from "./api.js"
 * @import { Json } from "./wire.js"
 */

/** @type {typeof api.serve} */
export function serve(executa) {
  const server = new Server(executa);
  console.log = console.info = console.debug = console.error;
  platform.start();
  return server.serve();
}

class Server {
  /** @type {Set<Promise<unknown>>} */
  #running = new Set();
  /** @type {Map<unknown, (response: Json) => void>} The reverse calls that await a response. */
  #pending = new Map();
  #callCount = 0;
  #closed = false;
  #tools;
  #manifest;

  /** @param {api.Executa} executa */
  constructor(executa) {
    this.#manifest = describe(executa);
    this.#tools = executa.tools;
  }

  async serve() {
    await readLines((line) => line.trim() !== "" && this.#receive(line));
    this.#closed = true;
    for (const settle of this.#pending.values()) settle(CLOSED);
    await Promise.all(this.#running);
  }

  /** @param {string} line */
  #receive(line) {
    let frame;
    try {
      frame = JSON.parse(line);
    } catch (error) {
      return refuse(null, errors.PARSE_ERROR, `not JSON: ${error}`);
    }
    if (!isObject(frame)) return refuse(null, errors.INVALID_REQUEST, "a frame must be an object");
    const { id, method } = frame;
    const params = frame.params ?? {};
    if (method === undefined) return this.#pending.get(id)?.(frame);
    if (id === undefined) return;
    switch (method) {
      case "invoke":
        return this.#invoke(id, params);
      case "initialize":
        return send({ id, result: handshake(this.#manifest, params.protocolVersion) });
      case "describe":
        return send({ id, result: this.#manifest });
      case "health":
        return send({ id, result: { status: "ready" } });
      case "shutdown":
        return send({ id, result: { ok: true } });
      default:
        return refuse(id, errors.METHOD_NOT_FOUND, `unknown method ${JSON.stringify(method)}`);
    }
  }

  /** @param {unknown} id @param {Json} params */
  #invoke(id, params) {
    const at = this.#tools.findIndex(({ name }) => name === params.tool);
    if (at < 0) {
      const names = this.#tools.map(({ name }) => name).join(", ");
      const message = `unknown tool ${JSON.stringify(params.tool)}; there are ${names}`;
      return refuse(id, errors.METHOD_NOT_FOUND, message);
    }
    /** @type {Json[]} */
    const blocks = [];
    const context = createContext(params, {
      call: (method, params, signal) => this.#call(method, params, signal),
      notify: (method, params) => send({ method, params }),
      display: (text) => void blocks.push({ type: "markdown", text }),
    });
    const run = async () => {
      const args = checkArguments(this.#manifest.tools[at], params.arguments ?? {});
      const data = asObject(await this.#tools[at].run(/** @type {never} */ (args), context));
      const display = blocks.length > 0 && { _display: { blocks } };
      send({ id, result: { success: true, data: { ...data, ...display } } });
    };
    /** @param {unknown} thrown */
    const fail = (thrown) => send({ id, ...errors.failure(thrown) });
    // The second `catch` is for a failure whose own details have no JSON form.
    const answered = run().catch(fail).catch(fail);
    this.#running.add(answered);
    answered.then(() => this.#running.delete(answered));
  }

  /** @param {string} method @param {Json} params @param {AbortSignal} [signal] For HTTP. */
  async #call(method, params, signal) {
    // A string, because some hosts take any frame with one of their own ids for a response.
    const id = `call-${++this.#callCount}`;
    /** @type {Json} */
    let response = CLOSED;
    if (!this.#closed) {
      send({ id, method, params });
      const cancel = () => send({ method: "sandbox/http.cancel", params: { id } });
      signal?.addEventListener("abort", cancel);
      response = await new Promise((resolve) => this.#pending.set(id, resolve));
      signal?.removeEventListener("abort", cancel);
      this.#pending.delete(id);
    }
    const { result, error } = response;
    if (error) throw new errors.AnnaError(error.code, error.message, error.data);
    return result;
  }
}

const CLOSED = {
  error: { code: errors.INTERNAL_ERROR, message: "stdin closed before the call was answered" },
};

/** @param {unknown} id @param {number} code @param {string} message */
function refuse(id, code, message) {
  send({ id, error: { code, message } });
}

/** @param {Json} frame */
function send(frame) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
}

/**
 * Ends with stdin. Unlike `readline`, it ends a line only at "\n".
 * @param {(line: string) => void} receive
 * @returns {Promise<void>}
 */
function readLines(receive) {
  let unfinished = "";
  process.stdin.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
    const pieces = text.split("\n");
    pieces[0] = unfinished + pieces[0];
    unfinished = pieces.pop() ?? "";
    pieces.forEach((line) => receive(line));
  });
  return new Promise((resolve, reject) => {
    process.stdin.on("error", reject).on("end", () => resolve(receive(unfinished)));
  });
}
