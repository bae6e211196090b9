// EventEmitter. Packages read `_events` and `_eventsCount`, so those are as in Node: one listener bare, more in an array.

import { codedError, invalidArgType, validateBoolean, validateNumber } from "../errors";
import { nextTick } from "../loop/tasks";
import { inspect } from "../util/inspect";

type Name = string | symbol;
type Listener = ((...args: unknown[]) => unknown) & { listener?: Listener };
type Listeners = Listener[] & { warned?: boolean };
type Table = Record<Name, Listener | Listeners | undefined>;

export const errorMonitor = Symbol("events.errorMonitor");
export const captureRejectionSymbol = Symbol.for("nodejs.rejection");
export const capturing = Symbol("kCapture");
const shapeMode = Symbol("shapeMode");
export const limits = { defaultMaxListeners: 10 };

type Methods = typeof methods;
export interface Emitter extends Methods {
  _events: Table | undefined;
  _eventsCount: number;
  _maxListeners: number | undefined;
  [shapeMode]: boolean;
  [capturing]: boolean;
  [captureRejectionSymbol]?: (error: unknown, name: Name, ...args: unknown[]) => void;
}

// A function and not a class, as old code inherits with `EventEmitter.call(this)`.
export function EventEmitter(this: Emitter, options?: { captureRejections?: unknown }) {
  EventEmitter.init.call(this, options);
}

EventEmitter.init = function (this: Emitter, options?: { captureRejections?: unknown }) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) forgetListeners(this);
  this._maxListeners ||= undefined;
  this[shapeMode] = false;
  if (options?.captureRejections) validateBoolean(options.captureRejections, "options.captureRejections");
  this[capturing] = Boolean(options?.captureRejections) || EventEmitter.prototype[capturing];
};

function forgetListeners(emitter: Emitter): Table {
  const table = (emitter._events = Object.create(null));
  emitter._eventsCount = 0;
  return table;
}

function listOf(emitter: Emitter, name: Name): Listener[] {
  const entry = emitter._events?.[name];
  return entry === undefined ? [] : typeof entry === "function" ? [entry] : entry.slice();
}

function checkListener(listener: unknown): void {
  if (typeof listener !== "function") throw invalidArgType("listener", "Function", listener);
}

export function warnOfLeak(message: string, details: object): void {
  process.emitWarning(Object.assign(new Error(message), { name: "MaxListenersExceededWarning" }, details));
}

function add(emitter: Emitter, name: Name, listener: Listener, isFirst: boolean): Emitter {
  checkListener(listener);
  if (emitter._events?.newListener !== undefined) emitter.emit("newListener", name, listener.listener ?? listener);
  const table = emitter._events ?? forgetListeners(emitter);
  const entry = table[name];
  if (entry === undefined) {
    table[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  const list: Listeners = typeof entry === "function" ? (table[name] = [entry]) : entry;
  const count = isFirst ? list.unshift(listener) : list.push(listener);
  const max = emitter._maxListeners ?? limits.defaultMaxListeners;
  if (max > 0 && count > max && !list.warned) {
    list.warned = true;
    const what = `${count} ${String(name)} listeners added to ${inspect(emitter, { depth: -1 })}`;
    const advice = `MaxListeners is ${max}. Use emitter.setMaxListeners() to increase limit`;
    warnOfLeak(`Possible EventEmitter memory leak detected. ${what}. ${advice}`, { emitter, type: name, count });
  }
  return emitter;
}

function onlyOnce(emitter: Emitter, name: Name, listener: Listener): Listener {
  checkListener(listener);
  let hasFired = false;
  const onceWrapper: Listener = (...args) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(name, onceWrapper);
    return Reflect.apply(listener, emitter, args);
  };
  onceWrapper.listener = listener;
  return onceWrapper;
}

function reportRejection(emitter: Emitter, error: unknown, name: Name, args: unknown[]): void {
  if (typeof emitter[captureRejectionSymbol] === "function")
    return emitter[captureRejectionSymbol](error, name, ...args);
  // An `error` listener that rejects must not come back here.
  const wasCapturing = emitter[capturing];
  emitter[capturing] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[capturing] = wasCapturing;
  }
}

function captureRejection(emitter: Emitter, result: unknown, name: Name, args: unknown[]): void {
  try {
    const then = (result as Partial<PromiseLike<unknown>> | null)?.then;
    if (typeof then === "function")
      then.call(result, undefined, (error) => nextTick(reportRejection, emitter, error, name, args));
  } catch (error) {
    emitter.emit("error", error);
  }
}

function checkErrorIsHandled(emitter: Emitter, args: unknown[]): void {
  if (emitter._events?.[errorMonitor] !== undefined) emitter.emit(errorMonitor, ...args);
  if (emitter._events?.error !== undefined) return;
  const [error] = args;
  if (error instanceof Error) throw error;
  throw codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(error)})`, { context: error });
}

function addListener(this: Emitter, name: Name, listener: Listener): Emitter {
  return add(this, name, listener, false);
}

function removeListener(this: Emitter, name: Name, listener: Listener): Emitter {
  checkListener(listener);
  const table = this._events;
  const entry = table?.[name];
  if (table === undefined || entry === undefined) return this;
  let reported = listener;
  if (typeof entry === "function") {
    if (entry !== listener && entry.listener !== listener) return this;
    reported = entry.listener ?? listener;
    delete table[name];
    this._eventsCount--;
  } else {
    const index = entry.findLastIndex((other) => other === listener || other.listener === listener);
    if (index < 0) return this;
    entry.splice(index, 1);
    if (entry.length === 1) table[name] = entry[0];
  }
  if (table.removeListener !== undefined) this.emit("removeListener", name, reported);
  return this;
}

const methods = {
  setMaxListeners(this: Emitter, count: number): Emitter {
    validateNumber(count, "setMaxListeners", 0);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners(this: Emitter): number {
    return this._maxListeners ?? limits.defaultMaxListeners;
  },
  emit(this: Emitter, name: Name, ...args: unknown[]): boolean {
    if (name === "error") checkErrorIsHandled(this, args);
    const entry = this._events?.[name];
    if (entry === undefined) return false;
    if (typeof entry === "function") {
      const result = entry.apply(this, args);
      if (result !== undefined && this[capturing]) captureRejection(this, result, name, args);
      return true;
    }
    for (const listener of entry.slice()) {
      const result = listener.apply(this, args);
      if (result !== undefined && this[capturing]) captureRejection(this, result, name, args);
    }
    return true;
  },
  addListener,
  on: addListener,
  prependListener(this: Emitter, name: Name, listener: Listener): Emitter {
    return add(this, name, listener, true);
  },
  once(this: Emitter, name: Name, listener: Listener): Emitter {
    this.on(name, onlyOnce(this, name, listener));
    return this;
  },
  prependOnceListener(this: Emitter, name: Name, listener: Listener): Emitter {
    this.prependListener(name, onlyOnce(this, name, listener));
    return this;
  },
  removeListener,
  off: removeListener,
  removeAllListeners(this: Emitter, ...named: [Name?]): Emitter {
    const table = this._events;
    if (table === undefined) return this;
    if (named.length === 0) {
      if (table.removeListener !== undefined) {
        for (const name of Reflect.ownKeys(table)) if (name !== "removeListener") this.removeAllListeners(name);
        this.removeAllListeners("removeListener");
      }
      forgetListeners(this);
      return this;
    }
    const name = named[0]!;
    if (table.removeListener !== undefined) {
      for (const listener of listOf(this, name).reverse()) this.removeListener(name, listener);
    } else if (table[name] !== undefined) {
      delete table[name];
      this._eventsCount--;
    }
    return this;
  },
  listeners(this: Emitter, name: Name): Listener[] {
    return listOf(this, name).map((listener) => listener.listener ?? listener);
  },
  rawListeners(this: Emitter, name: Name): Listener[] {
    return listOf(this, name);
  },
  listenerCount(this: Emitter, name: Name, listener?: Listener): number {
    if (listener) return listOf(this, name).filter((other) => other === listener || other.listener === listener).length;
    const entry = this._events?.[name];
    return entry === undefined ? 0 : typeof entry === "function" ? 1 : entry.length;
  },
  eventNames(this: Emitter): Name[] {
    return this._events ? Reflect.ownKeys(this._events) : [];
  },
};

Object.assign(EventEmitter.prototype, { _events: undefined, _eventsCount: 0, _maxListeners: undefined }, methods);
Object.defineProperty(EventEmitter.prototype, capturing, { value: false, writable: true });
