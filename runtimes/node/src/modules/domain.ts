// A domain follows its callbacks as an AsyncLocalStorage does, and gets the errors that they leave uncaught.

import { AsyncLocalStorage } from "node:async_hooks";
import EventEmitter from "node:events";

type Callback = (...args: unknown[]) => unknown;

const current = new AsyncLocalStorage<Domain | undefined>();

const emit = process.emit.bind(process) as (event: unknown, ...args: unknown[]) => boolean;

process.emit = ((event: unknown, ...args: unknown[]) => {
  const domain = event === "uncaughtException" ? current.getStore() : undefined;
  if (!domain?.listenerCount("error")) return emit(event, ...args);
  domain.report(args[0], { domainThrown: true });
  return true;
}) as typeof process.emit;

class Domain extends EventEmitter {
  members: EventEmitter[] = [];
  readonly #listeners = new Map<EventEmitter, Callback>();
  #outer: Domain | undefined;

  enter(): void {
    this.#outer = current.getStore();
    current.enterWith(this);
  }

  exit(): void {
    if (current.getStore() === this) current.enterWith(this.#outer);
  }

  /** A callback that throws does not leave the domain, and so its error arrives there. */
  run(callback: Callback, ...args: unknown[]): unknown {
    return this.bind(callback).apply(this, args);
  }

  bind(callback: Callback): Callback {
    const [enter, exit] = [() => this.enter(), () => this.exit()];
    return function (this: unknown, ...args) {
      enter();
      const result = callback.apply(this, args);
      exit();
      return result;
    };
  }

  intercept(callback: Callback): Callback {
    return (error, ...args) =>
      error instanceof Error
        ? this.report(error, { domainBound: callback, domainThrown: false })
        : this.run(callback, ...args);
  }

  add(emitter: EventEmitter): void {
    if (this.#listeners.has(emitter)) return;
    const listener = (error: unknown) => {
      if (emitter.listenerCount("error") === 1) this.report(error, { domainEmitter: emitter, domainThrown: false });
    };
    this.#listeners.set(emitter.on("error", listener), listener);
    this.members.push(emitter);
  }

  remove(emitter: EventEmitter): void {
    const listener = this.#listeners.get(emitter);
    if (listener) emitter.off("error", listener);
    this.#listeners.delete(emitter);
    this.members = this.members.filter((member) => member !== emitter);
  }

  report(error: unknown, marks: object): void {
    if (error instanceof Object)
      Object.defineProperty(Object.assign(error, marks), "domain", { value: this, configurable: true });
    current.run(undefined, () => this.emit("error", error));
  }
}

const create = () => new Domain();
const active = { get: () => current.getStore() ?? null, enumerable: true, configurable: true };

Object.defineProperty(process, "domain", active);

export default Object.defineProperty({ Domain, createDomain: create, create }, "active", active);
