// The timers phase: setTimeout and setInterval.

import { now } from "./clock";
import { type Context, context } from "./context";
import { Heap, type Scheduled } from "./heap";
import { type Callback, runTask } from "./tasks";

interface Entry extends Scheduled {
  timeout: Timeout;
  args: unknown[];
  context: Context;
  isReferenced: boolean;
  id?: number;
}

const heap = new Heap<Entry>();
/** Only those whose number a program has asked for. */
const byId = new Map<number, Timeout>();
let referenced = 0;
let lastOrder = 0;

/** The members with an underscore are Node's own, which packages read. */
export class Timeout {
  _idleTimeout: number;
  _onTimeout: Callback | null;
  _repeat: number | null;
  _destroyed = false;
  readonly #entry: Entry;

  constructor(callback: Callback, delay: number, args: unknown[], repeats: boolean) {
    this._idleTimeout = delay;
    this._onTimeout = callback;
    this._repeat = repeats ? delay : null;
    const [due, order, index] = [0, 0, -1];
    this.#entry = { timeout: this, args, context: context.current, isReferenced: true, due, order, index };
    this.refresh();
  }

  refresh(): this {
    if (this._onTimeout) schedule(this.#entry, now());
    return this;
  }

  close(): this {
    this._onTimeout = null;
    this._idleTimeout = -1;
    end(this.#entry);
    return this;
  }

  ref(): this {
    reference(this.#entry, true);
    return this;
  }

  unref(): this {
    reference(this.#entry, false);
    return this;
  }

  hasRef(): boolean {
    return this.#entry.isReferenced;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    const id = (this.#entry.id ??= ++lastOrder);
    if (!this._destroyed) byId.set(id, this);
    return id;
  }
}

export function timeoutWithId(id: number): Timeout | undefined {
  return byId.get(id);
}

export function referencedTimeouts(): number {
  return referenced;
}

export function msUntilNextTimeout(): number {
  const next = heap.first;
  return next ? Math.max(next.due - now(), 0) : Infinity;
}

/** Runs those that were made before this call and are due within `earlyMs`. */
export function runTimeouts(earlyMs = 0): void {
  if (!heap.first) return;
  const time = now() + earlyMs;
  const newest = lastOrder;
  for (let entry: Entry | undefined; (entry = heap.first) && entry.due <= time && entry.order <= newest;) {
    unschedule(entry);
    runTask(fire, entry.context, entry);
  }
}

function fire(this: Entry): void {
  const { timeout } = this;
  const began = timeout._repeat === null ? 0 : now();
  try {
    if (timeout._onTimeout) Reflect.apply(timeout._onTimeout, timeout, this.args);
  } finally {
    if (timeout._repeat !== null && timeout._onTimeout) schedule(this, began);
    else if (this.index < 0) end(this);
  }
}

function schedule(entry: Entry, from: number): void {
  unschedule(entry);
  entry.timeout._destroyed = false;
  entry.due = from + Math.trunc(entry.timeout._idleTimeout);
  entry.order = ++lastOrder;
  heap.add(entry);
  if (entry.isReferenced) referenced++;
}

function unschedule(entry: Entry): void {
  if (entry.index < 0) return;
  heap.remove(entry);
  if (entry.isReferenced) referenced--;
}

function end(entry: Entry): void {
  unschedule(entry);
  entry.timeout._destroyed = true;
  if (entry.id !== undefined) byId.delete(entry.id);
}

function reference(entry: Entry, isReferenced: boolean): void {
  if (entry.index >= 0) referenced += Number(isReferenced) - Number(entry.isReferenced);
  entry.isReferenced = isReferenced;
}
