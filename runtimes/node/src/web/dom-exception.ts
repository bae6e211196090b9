// The engine's own DOMException is no Error inside, so it has no stack, and it takes no cause.

import { defineInterface } from "./interfaces";

const Engine = globalThis.DOMException;

export class DOMException extends Error {
  readonly #message: string;
  readonly #name: string;

  constructor(message: unknown = "", options: unknown = "Error") {
    const isObject = typeof options === "object" && options !== null;
    super(undefined, isObject ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${isObject ? (Reflect.get(options, "name") ?? "Error") : options}`;
  }

  override get name(): string {
    return #name in this ? this.#name : "DOMException";
  }

  override get message(): string {
    return #message in this ? this.#message : "";
  }

  get code(): number {
    return new Engine("", this.name).code;
  }
}

defineInterface(DOMException, "DOMException");
// The old numeric codes, such as ABORT_ERR.
for (const holder of [DOMException, DOMException.prototype]) Object.assign(holder, Engine);
