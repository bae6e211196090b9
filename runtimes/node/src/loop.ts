// The one event loop, with libuv's phases in libuv's order.

import { Immediate, referencedImmediates } from "./loop/immediates";
import { msUntilNextTimeout, referencedTimeouts, runTimeouts } from "./loop/timeouts";
import { referencedWaits, runWaits } from "./loop/waits";
import { memory } from "./native/memory";

export { nextTick } from "./loop/tasks";
export { type Watch, defer, watch } from "./loop/waits";

/** Node takes this long to reach its loop, so a first `setTimeout(f, 0)` precedes a `setImmediate`. */
const START_MS = 1;

export function isAlive(): boolean {
  return referencedWaits() + referencedTimeouts() + referencedImmediates() > 0;
}

/** Until nothing is left that keeps the program alive. */
export function runLoop(): void {
  if (isAlive()) runTimeouts(START_MS);
  while (isAlive()) {
    memory.collectIfGrown();
    runWaits(referencedImmediates() > 0 ? 0 : msUntilNextTimeout());
    Immediate.runAll();
    runTimeouts();
  }
}
