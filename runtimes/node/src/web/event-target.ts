import { codedError, invalidArgType, invalidThis, validateAbortSignal } from "../errors";
import { limits, warnOfLeak } from "../events/emitter";
import { nextTick } from "../loop/tasks";
import { inspect } from "../util/inspect";
import { dispatchOf, Event } from "./event";
import { defineInterface, requireArguments } from "./interfaces";

/** An option for the runtime's own listeners, which `stopImmediatePropagation` must not skip. */
export const UNSTOPPABLE = Symbol("unstoppable");
/** A method that is told when the listeners of a type change. */
export const onListeners = Symbol("onListeners");

export type Callback = ((event: Event) => unknown) | { handleEvent?(event: Event): unknown };

interface Options {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: AbortSignal;
  [UNSTOPPABLE]?: boolean;
}

interface Listener extends Options {
  callback: Callback;
  isRemoved?: boolean;
  /** Stops waiting for the listener's signal. */
  release?: () => void;
}

interface State {
  /** A list is replaced and never changed, so a dispatch goes on with the one that it began with. */
  listeners: Map<string, readonly Listener[]>;
  maxListeners: number;
  hasWarned?: boolean;
}

export let stateOf: (target: EventTarget) => State;

function report(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

function call(target: EventTarget, { callback }: Listener, event: Event): void {
  try {
    const result = typeof callback === "function" ? callback.call(target, event) : callback.handleEvent?.(event);
    if (result instanceof Promise) result.catch(report);
  } catch (error) {
    report(error);
  }
}

function isCallback(callback: unknown): callback is Callback {
  if (callback === undefined || callback === null) return false;
  if (typeof callback === "function" || typeof callback === "object") return true;
  throw invalidArgType("listener", "EventListener", callback);
}

function store(target: EventTarget, type: string, list: readonly Listener[]): void {
  const { listeners } = stateOf(target);
  if (list.length > 0) listeners.set(type, list);
  else listeners.delete(type);
  target[onListeners]?.(type, list.length);
}

function remove(target: EventTarget, type: string, listener: Listener): void {
  listener.isRemoved = true;
  listener.release?.();
  store(
    target,
    type,
    stateOf(target)
      .listeners.get(type)
      ?.filter((other) => other !== listener) ?? [],
  );
}

export class EventTarget {
  readonly #state: State = { listeners: new Map(), maxListeners: limits.defaultMaxListeners };

  static {
    stateOf = (target) => {
      if (typeof target === "object" && target !== null && #state in target) return target.#state;
      throw invalidThis("EventTarget");
    };
  }

  [onListeners]?(type: string, count: number): void;

  addEventListener(givenType: string, callback: Callback | null, given?: Options | boolean | null): void {
    const state = stateOf(this);
    requireArguments(arguments.length, "type", "listener");
    const options = typeof given === "boolean" ? { capture: given } : (given ?? {});
    const { once, passive, signal } = options;
    const [type, capture] = [`${givenType}`, Boolean(options.capture)];
    validateAbortSignal(signal, "options.signal");
    const list = state.listeners.get(type) ?? [];
    if (
      !isCallback(callback) ||
      signal?.aborted ||
      list.some((other) => other.callback === callback && other.capture === capture)
    )
      return;
    const listener: Listener = { callback, capture, once, passive, [UNSTOPPABLE]: options[UNSTOPPABLE] };
    store(this, type, [...list, listener]);
    if (signal) {
      const onAbort = () => remove(this, type, listener);
      signal.addEventListener("abort", onAbort, { [UNSTOPPABLE]: true } as object);
      listener.release = () => signal.removeEventListener("abort", onAbort);
    }
    const count = list.length + 1;
    if (state.maxListeners === 0 || count <= state.maxListeners || state.hasWarned) return;
    state.hasWarned = true;
    const what = `${count} ${type} listeners added to ${inspect(this, { depth: -1 })}`;
    const advice = `MaxListeners is ${state.maxListeners}. Use events.setMaxListeners() to increase limit`;
    warnOfLeak(`Possible EventTarget memory leak detected. ${what}. ${advice}`, { target: this, type, count });
  }

  removeEventListener(type: string, callback: Callback | null, options?: Options | boolean | null): void {
    const list = stateOf(this).listeners.get(`${type}`);
    requireArguments(arguments.length, "type", "listener");
    const capture = Boolean(typeof options === "object" ? options?.capture : options);
    const listener =
      isCallback(callback) && list?.find((other) => other.callback === callback && other.capture === capture);
    if (listener) remove(this, `${type}`, listener);
  }

  dispatchEvent(event: Event): boolean {
    const { listeners } = stateOf(this);
    requireArguments(arguments.length, "event");
    if (!(event instanceof Event)) throw invalidArgType("event", "Event", event);
    const dispatch = dispatchOf(event);
    if (dispatch.isRunning)
      throw codedError(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    dispatch.target = this;
    dispatch.isRunning = true;
    for (const listener of listeners.get(event.type) ?? []) {
      if (listener.isRemoved || (dispatch.isStopped && !listener[UNSTOPPABLE])) continue;
      if (listener.once) remove(this, event.type, listener);
      dispatch.isPassive = Boolean(listener.passive);
      call(this, listener, event);
    }
    dispatch.isRunning = dispatch.isPassive = false;
    return !event.defaultPrevented;
  }
}

defineInterface(EventTarget, "EventTarget", []);

/** Adds a property such as `onabort`. Its listener keeps its place among the others when the handler is replaced. */
export function defineHandler(prototype: EventTarget, type: string): void {
  const slots = new WeakMap<EventTarget, { handler: unknown; handleEvent(event: Event): unknown }>();
  function handleEvent(this: { handler: unknown }, event: Event): unknown {
    return (this.handler as (event: Event) => unknown).call(event.target, event);
  }
  Object.defineProperty(prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get(this: EventTarget) {
      return slots.get(this)?.handler ?? null;
    },
    set(this: EventTarget, handler: unknown) {
      const slot = slots.get(this) ?? { handler, handleEvent };
      slots.set(this, Object.assign(slot, { handler }));
      if (typeof handler === "function") this.addEventListener(type, slot);
      else this.removeEventListener(type, slot);
    },
  });
}
