// AbortController and AbortSignal.

import { illegalConstructor, invalidArgType, validateUint32 } from "../errors";
import { DOMException } from "./dom-exception";
import { dispatchOf, Event } from "./event";
import { defineHandler, EventTarget, onListeners, stateOf } from "./event-target";
import { defineInterface } from "./interfaces";

const FROM_WITHIN = Symbol();
const FEWEST_FOLLOWERS_TO_SWEEP = 16;

/**
 * A signal that a timer or another signal will abort. Only its listeners keep it alive, so that a signal that lasts
 * for the whole program does not collect one from every call.
 */
class Follower {
  readonly #weak: WeakRef<AbortSignal>;
  strong: AbortSignal | undefined;

  constructor(signal: AbortSignal) {
    this.#weak = new WeakRef(signal);
  }

  get signal(): AbortSignal | undefined {
    return this.#weak.deref();
  }
}

let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  #aborted = false;
  #reason: unknown;
  #asFollower: Follower | undefined;
  /** For a signal from `any`: those behind it that are not from `any` themselves. */
  #sources: AbortSignal[] | undefined;
  #followers: Follower[] = [];
  #nextSweep = FEWEST_FOLLOWERS_TO_SWEEP;

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      const all = [signal, ...signal.#followers.splice(0).map((follower) => follower.signal)];
      const aborting = all.filter((one): one is AbortSignal => one !== undefined && !one.#aborted);
      for (const one of aborting) [one.#aborted, one.#reason] = [true, reason];
      for (const one of aborting) {
        if (one.#asFollower) one.#asFollower.strong = undefined;
        const event = new Event("abort");
        dispatchOf(event).isTrusted = true;
        one.dispatchEvent(event);
      }
    };
  }

  constructor(key?: symbol) {
    if (key !== FROM_WITHIN) throw illegalConstructor();
    super();
    stateOf(this).maxListeners = 0;
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(FROM_WITHIN);
    abort(signal, reason);
    return signal;
  }

  static timeout(ms: number): AbortSignal {
    validateUint32(ms, "delay");
    const signal = new AbortSignal(FROM_WITHIN);
    setTimeout(expire, ms, (signal.#asFollower = new Follower(signal))).unref();
    return signal;
  }

  static any(given: Iterable<unknown>): AbortSignal {
    if (typeof given?.[Symbol.iterator] !== "function") throw invalidArgType("signals", "Array", given);
    const signals = Array.from(given, (signal, i) => {
      if (signal instanceof AbortSignal) return signal;
      throw invalidArgType(`signals[${i}]`, "AbortSignal", signal);
    });
    const aborted = signals.find((signal) => signal.#aborted);
    if (aborted) return AbortSignal.abort(aborted.#reason);
    const result = new AbortSignal(FROM_WITHIN);
    result.#asFollower = new Follower(result);
    result.#sources = [...new Set(signals.flatMap((signal) => signal.#sources ?? signal))];
    for (const source of result.#sources) source.#follow(result.#asFollower);
    return result;
  }

  #follow(follower: Follower): void {
    // A timer must reach this signal even when only its follower has listeners.
    if (this.#asFollower) this.#asFollower.strong = this;
    if (this.#followers.push(follower) < this.#nextSweep) return;
    this.#followers = this.#followers.filter(({ signal }) => signal?.aborted === false);
    this.#nextSweep = Math.max(this.#followers.length * 2, FEWEST_FOLLOWERS_TO_SWEEP);
  }

  override [onListeners](type: string, count: number): void {
    if (type !== "abort" || !this.#asFollower) return;
    this.#asFollower.strong = !this.#aborted && count + this.#followers.length > 0 ? this : undefined;
  }

  get aborted() {
    return this.#aborted;
  }

  get reason() {
    return this.#reason;
  }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }
}

function expire({ signal }: Follower): void {
  if (signal) abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
}

export class AbortController {
  readonly #signal = new AbortSignal(FROM_WITHIN);

  get signal() {
    return this.#signal;
  }

  abort(reason: unknown = undefined): void {
    if (!this.#signal.aborted) abort(this.#signal, reason);
  }
}

defineInterface(AbortSignal, "AbortSignal", ["aborted"]);
defineHandler(AbortSignal.prototype, "abort");
defineInterface(AbortController, "AbortController", ["signal"]);
