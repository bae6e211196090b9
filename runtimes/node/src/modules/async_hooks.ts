import { validateFunction, validateString } from "../errors";
import { type Context, context, runIn } from "../loop/context";
import { promises } from "../native/promises";
import { refuse } from "../refusals";

type Callback<Result = unknown> = (...args: never[]) => Result;

/** Also for a handler that begins with no context, so that its `enterWith` ends with it. */
promises.bindHandlers((handler) => {
  const inner = context.current;
  if (typeof handler !== "function") return handler;
  return (value: unknown) => runIn(inner, handler as Callback, undefined, [value]);
});

let lastId = 1;

class AsyncResource {
  readonly #context = context.current;
  readonly #id = ++lastId;

  constructor(type: string) {
    validateString(type, "type");
  }

  static bind(callback: Callback, type?: string, self?: unknown): Callback {
    return new AsyncResource(type ?? "bound-anonymous-fn").bind(callback, self);
  }

  runInAsyncScope<Result>(callback: Callback<Result>, self?: unknown, ...args: unknown[]): Result {
    return runIn(this.#context, callback, self, args);
  }

  bind(callback: Callback, self?: unknown): Callback {
    validateFunction(callback, "fn");
    const inner = this.#context;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return runIn(inner, callback, self ?? this, args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  emitDestroy(): this {
    return this;
  }

  asyncId(): number {
    return this.#id;
  }

  triggerAsyncId(): number {
    return 0;
  }
}

class AsyncLocalStorage<Store> {
  /** `disable` replaces it, which hides the stores of every context. */
  #key = {};

  static bind(callback: Callback): Callback {
    return AsyncResource.bind(callback);
  }

  static snapshot(): Callback {
    return AsyncResource.bind((callback: () => unknown, ...args: []) => callback(...args));
  }

  getStore(): Store | undefined {
    return context.current?.get(this.#key) as Store | undefined;
  }

  run<Result>(store: Store, callback: Callback<Result>, ...args: unknown[]): Result {
    return runIn(this.#with(store), callback, null, args);
  }

  exit<Result>(callback: Callback<Result>, ...args: unknown[]): Result {
    return runIn(this.#with(undefined), callback, null, args);
  }

  enterWith(store: Store): void {
    context.current = this.#with(store);
  }

  disable(): void {
    this.#key = {};
  }

  #with(store: Store | undefined): Context {
    return new Map(context.current).set(this.#key, store);
  }
}

function createHook(): { enable(): never; disable(): unknown } {
  return {
    enable() {
      throw refuse("async_hooks.createHook", "use AsyncLocalStorage");
    },
    disable() {
      return this;
    },
  };
}

const topResource = {};

export default {
  AsyncLocalStorage,
  AsyncResource,
  createHook,
  // As under Node while no hook is enabled.
  executionAsyncId: () => 0,
  triggerAsyncId: () => 0,
  executionAsyncResource: () => topResource,
};
