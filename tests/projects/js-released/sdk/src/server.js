// The conversation with Anna: one JSON-RPC frame to a line, and invokes that may overlap.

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
  return platform.start(server.serve(), () => server.current());
}

class Server {
  /** @type {Map<api.Context, Promise<void>>} The running calls, the last to be resumed last. */
  #running = new Map();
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
    for await (const line of lines(platform.input(() => this.#running.size === 0))) {
      if (line.trim() !== "") this.#receive(line);
    }
    this.#closed = true;
    for (const settle of this.#pending.values()) settle(CLOSED);
    await Promise.all(this.#running.values());
  }

  /** The call whose code is most likely the one running: the engine cannot tell for sure. */
  current() {
    return [...this.#running.keys()].at(-1);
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
    const names = this.#tools.map(({ name }) => name);
    const at = names.indexOf(params.tool);
    if (at < 0) {
      const message = `unknown tool ${JSON.stringify(params.tool)}; there are ${names.join(", ")}`;
      return refuse(id, errors.METHOD_NOT_FOUND, message);
    }
    /** @type {Json[]} */
    const blocks = [];
    /** @type {api.Context} */
    const context = createContext(params, {
      call: (method, params) => this.#call(context, method, params),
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
    // The tool starts after this turn, once it is among the running calls. The second
    // `catch` is for a failure whose own details have no JSON form.
    const answered = Promise.resolve().then(run).catch(fail).catch(fail);
    this.#running.set(
      context,
      answered.finally(() => this.#running.delete(context)),
    );
  }

  /** @param {api.Context} context @param {string} method @param {Json} params */
  async #call(context, method, params) {
    // A string, because some hosts take any frame with one of their own ids for a response.
    const id = `call-${++this.#callCount}`;
    /** @type {Json} */
    let response = CLOSED;
    if (!this.#closed) {
      send({ id, method, params });
      response = await new Promise((resolve) => this.#pending.set(id, resolve));
      this.#pending.delete(id);
    }
    const answered = this.#running.get(context);
    if (answered && this.#running.delete(context)) this.#running.set(context, answered);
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
  platform.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame })}\n`);
}

/** @param {AsyncIterable<Uint8Array>} chunks */
async function* lines(chunks) {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const pieces = decoder.decode(chunk, { stream: true }).split("\n");
    pieces[0] = unfinished + pieces[0];
    unfinished = pieces.pop() ?? "";
    yield* pieces;
  }
  yield unfinished;
}
