// Runs one callback, and then what Node runs before the next: ticks, promise jobs and the
// reports of rejections.

import { promises } from "../native/promises";
import { type Context, context } from "./context";
import { Queue } from "./queue";

export type Callback = (...args: never[]) => unknown;

/** `process` decides what these mean. */
export interface Failures {
  uncaught(error: unknown): void;
  /** Reports what was left unhandled, and says whether there was anything. */
  reportRejections(): boolean;
}

const NO_ARGUMENTS: unknown[] = [];

const ticks = new Queue<[Callback, unknown[], Context]>();
let failures: Failures;

export function handleFailuresWith(handlers: Failures): void {
  failures = handlers;
}

export function nextTick<Args extends unknown[]>(callback: (...args: Args) => unknown, ...args: Args): void {
  ticks.push([callback as unknown as Callback, args, context.current]);
}

export function runTask(callback: Callback, scheduledIn: Context, self?: unknown, args = NO_ARGUMENTS): void {
  context.current = scheduledIn;
  try {
    Reflect.apply(callback, self, args);
  } catch (error) {
    failures.uncaught(error);
  }
  for (;;) {
    try {
      return drain();
    } catch (error) {
      failures.uncaught(error);
    }
  }
}

function drain(): void {
  do {
    for (let tick = ticks.shift(); tick; tick = ticks.shift()) {
      context.current = tick[2];
      Reflect.apply(tick[0], undefined, tick[1]);
    }
    context.current = undefined;
    promises.runJobs();
  } while (ticks.length > 0 || failures.reportRejections());
}
