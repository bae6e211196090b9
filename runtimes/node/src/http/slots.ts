// Lets a few exchanges run at once, and queues the others. The host ends an instance that holds
// more handles than it allows, which may be as few as 64.

import { clearInterval, setInterval } from "node:timers";

import { defer } from "../loop";
import { memory } from "../native/memory";

/** Room for the host's 16 connections, at three handles each. */
const MAX_HANDLES = 48;
const STALL_CHECK_MS = 50;
const CHECKS_TO_A_COLLECTION = 40;

export interface Holder {
  /** The most that it may hold from now on. */
  readonly handles: number;
  begin(): void;
  /** If only its reader keeps it from ending, it stops waiting for that reader, and says so. */
  hurry(): boolean;
}

const running = new Set<Holder>();
const queue = new Set<Holder>();
let stallCheck: NodeJS.Timeout | undefined;
let checksWithoutProgress = 0;

export function enter(holder: Holder): void {
  if (queue.size === 0 && hasRoom()) return begin(holder);
  queue.add(holder);
  stallCheck ??= setInterval(relieveStalls, STALL_CHECK_MS);
}

export function leave(holder: Holder): void {
  running.delete(holder);
  queue.delete(holder);
  if (stallCheck) defer(admit);
}

function hasRoom(): boolean {
  let handles = 0;
  for (const holder of running) handles += holder.handles;
  return handles < MAX_HANDLES;
}

function begin(holder: Holder): void {
  checksWithoutProgress = 0;
  running.add(holder);
  holder.begin();
}

function admit(): void {
  for (const holder of queue) {
    if (!hasRoom()) return;
    queue.delete(holder);
    begin(holder);
  }
  clearInterval(stallCheck);
  stallCheck = undefined;
}

/** A program may read no response until it has them all. */
function relieveStalls(): void {
  admit();
  let wanted = queue.size;
  for (const holder of running) if (wanted > 0 && holder.hurry()) wanted--;
  // Only a collection finds a dropped response that has a stream, and the idle program starts none.
  if (++checksWithoutProgress % CHECKS_TO_A_COLLECTION === 0) memory.collect();
}
