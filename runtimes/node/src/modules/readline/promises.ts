import { abortError, invalidArgType, validateAbortSignal, validateInteger } from "../../errors";
import { addAbortListener } from "../../events/waiting";
import { nextTick } from "../../loop/tasks";
import { CLEAR_SCREEN_DOWN, clearLineCode, cursorToCode, moveCursorCode } from "../../readline/cursor";
import { type Arguments, ask, cancelQuestion, LineReader } from "../../readline/interface";

class Interface extends LineReader {
  question(query: string, options?: { signal?: AbortSignal }): Promise<string> {
    return new Promise((resolve, reject) => {
      const signal = options?.signal;
      if (signal) validateAbortSignal(signal, "options.signal");
      if (signal?.aborted) return reject(abortError(signal));
      const listening = signal && addAbortListener(signal, () => (this[cancelQuestion](), reject(abortError(signal))));
      this[ask](query, (line) => {
        listening?.[Symbol.dispose]();
        resolve(line);
      });
    });
  }
}

/** Collects cursor movements, and writes them at `commit`. */
class Readline {
  readonly #output: NodeJS.WritableStream;
  readonly #autoCommit: boolean;
  #pending = "";

  constructor(output: NodeJS.WritableStream, options?: { autoCommit?: boolean }) {
    if (!output?.writable) throw invalidArgType("stream", "Writable", output);
    this.#output = output;
    this.#autoCommit = Boolean(options?.autoCommit);
  }

  #add(code: string): this {
    if (this.#autoCommit) nextTick(() => this.#output.write(code));
    else this.#pending += code;
    return this;
  }

  cursorTo(x: number, y?: number): this {
    validateInteger(x, "x");
    if (y !== undefined && y !== null) validateInteger(y, "y");
    return this.#add(cursorToCode(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    if (!dx && !dy) return this;
    validateInteger(dx, "dx");
    validateInteger(dy, "dy");
    return this.#add(moveCursorCode(dx, dy));
  }

  clearLine(direction: number): this {
    validateInteger(direction, "dir", -1, 1);
    return this.#add(clearLineCode(direction));
  }

  clearScreenDown(): this {
    return this.#add(CLEAR_SCREEN_DOWN);
  }

  commit(): Promise<unknown> {
    const codes = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#output.write(codes, resolve));
  }

  rollback(): this {
    this.#pending = "";
    return this;
  }
}

export default { Interface, Readline, createInterface: (...args: Arguments) => new Interface(...args) };
