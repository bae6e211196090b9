import { AsyncResource } from "node:async_hooks";
import EventEmitter from "node:events";

import { validateString } from "../errors";
import { restoreNames } from "../names";

interface Options {
  name?: string;
  captureRejections?: boolean;
}

/** Runs its listeners in the async context in which it was made. */
export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: AsyncResource;

  constructor(given?: string | Options) {
    const options = typeof given === "string" ? { name: given } : given;
    if (new.target === EventEmitterAsyncResource) validateString(options?.name, "options.name");
    super(options);
    this.#resource = Object.assign(new AsyncResource(options?.name || new.target.name), { eventEmitter: this });
  }

  override emit(name: string | symbol, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(() => super.emit(name, ...args));
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): AsyncResource {
    return this.#resource;
  }
}

restoreNames({ EventEmitterAsyncResource });
