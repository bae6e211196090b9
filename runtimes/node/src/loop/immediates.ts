// The check phase: setImmediate.

import { context } from "./context";
import { type Callback, runTask } from "./tasks";

let waiting: Immediate[] = [];
let referenced = 0;

export class Immediate {
  _onImmediate: Callback | null;
  _destroyed = false;
  readonly #args: unknown[];
  readonly #context = context.current;
  #isReferenced = false;

  constructor(callback: Callback, args: unknown[]) {
    this._onImmediate = callback;
    this.#args = args;
    waiting.push(this.ref());
  }

  static runAll(): void {
    if (waiting.length === 0) return;
    const due = waiting;
    waiting = [];
    for (const immediate of due) {
      const callback = immediate._onImmediate;
      immediate[Symbol.dispose]();
      if (callback) runTask(callback, immediate.#context, immediate, immediate.#args);
    }
  }

  ref(): this {
    if (this._destroyed || this.#isReferenced) return this;
    this.#isReferenced = true;
    referenced++;
    return this;
  }

  unref(): this {
    if (this.#isReferenced) referenced--;
    this.#isReferenced = false;
    return this;
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  [Symbol.dispose](): void {
    this.unref();
    this._destroyed = true;
    this._onImmediate = null;
  }
}

export function referencedImmediates(): number {
  return referenced;
}
