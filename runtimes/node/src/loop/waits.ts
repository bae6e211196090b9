// The poll phase: waiting on WASI, and the completions of work that is already done.

import { io } from "../native/io";
import { type Context, context } from "./context";
import { runTask } from "./tasks";

const watches = new Set<Watch>();
let deferred: [callback: () => void, context: Context][] = [];
let referenced = 0;

export class Watch {
  readonly #context = context.current;
  #isReferenced = false;

  constructor(
    readonly pollable: number,
    private readonly onReady: () => void,
  ) {
    watches.add(this);
    this.ref();
  }

  ref(): void {
    if (this.#isReferenced || !watches.has(this)) return;
    this.#isReferenced = true;
    referenced++;
  }

  unref(): void {
    if (this.#isReferenced) referenced--;
    this.#isReferenced = false;
  }

  cancel(): void {
    this.unref();
    watches.delete(this);
  }

  /** Does nothing if an earlier callback of this turn has cancelled it. */
  fire(): void {
    if (!watches.has(this)) return;
    this.cancel();
    runTask(this.onReady, this.#context);
  }
}

/** Calls `onReady` once, and keeps the program alive until then. The pollable stays the caller's. */
export function watch(pollable: number, onReady: () => void): Watch {
  return new Watch(pollable, onReady);
}

/** Runs `callback` as Node runs one whose I/O has ended: in a later turn, before that turn's immediates. */
export function defer(callback: () => void): void {
  deferred.push([callback, context.current]);
}

export function referencedWaits(): number {
  return referenced + deferred.length;
}

export function runWaits(timeoutMs: number): void {
  const completed = deferred;
  deferred = [];
  if (completed.length > 0) timeoutMs = 0;
  if (watches.size > 0 || timeoutMs > 0) {
    const watched = [...watches];
    const pollables = watched.map(({ pollable }) => pollable);
    for (const index of io.poll(pollables, timeoutMs)) watched[index]?.fire();
  }
  for (const [callback, scheduledIn] of completed) runTask(callback, scheduledIn);
}
