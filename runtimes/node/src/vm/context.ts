// A global object of its own, whose variables live in the object that the program gave.

import { type RunScript, vm } from "../native/vm";
import { equipContext } from "../time/contexts";

const { defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

export class Context {
  readonly #run: RunScript = vm.newContext();
  readonly #global = equipContext(this.#run("globalThis", "") as Record<PropertyKey, unknown>);
  readonly #builtIn = new Set(ownKeys(this.#global));
  readonly #shared = new Set<PropertyKey>();

  constructor(private readonly sandbox: Record<PropertyKey, unknown>) {}

  /** The engine cannot intercept a global object, so names that are new to either side are exchanged around a run. */
  run(text: string, filename: string): unknown {
    this.#lend();
    try {
      return this.#run(text, filename);
    } finally {
      this.#collect();
    }
  }

  #lend(): void {
    const keys = new Set(ownKeys(this.sandbox));
    for (const key in this.sandbox) keys.add(key);
    for (const key of this.#shared) {
      if (!(key in this.sandbox) && Reflect.deleteProperty(this.#global, key)) this.#shared.delete(key);
    }
    keys.forEach((key) => this.#share(key));
  }

  #collect(): void {
    for (const key of this.#shared) {
      if (!Object.hasOwn(this.#global, key)) Reflect.deleteProperty(this.sandbox, key);
    }
    for (const key of ownKeys(this.#global)) {
      const descriptor = getOwnPropertyDescriptor(this.#global, key)!;
      if (this.#shared.has(key) ? !("value" in descriptor) : this.#builtIn.has(key)) continue;
      defineProperty(this.sandbox, key, { ...descriptor, configurable: true });
      this.#share(key);
    }
  }

  #share(key: PropertyKey): void {
    const { sandbox } = this;
    this.#shared.add(key);
    const get = () => (sandbox[key] === sandbox ? this.#global : sandbox[key]);
    const set = (value: unknown) => void Reflect.set(sandbox, key, value);
    const enumerable = getOwnPropertyDescriptor(sandbox, key)?.enumerable ?? false;
    // What a script declares cannot become an accessor, and is copied each time.
    if (!defineProperty(this.#global, key, { get, set, enumerable, configurable: true })) {
      Reflect.set(this.#global, key, get());
    }
  }
}
