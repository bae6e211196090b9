// `process`, the timers, and what else the engine would take from the moment of the snapshot.

import { validateFunction } from "../errors";
import { defineGlobals, lazyGlobals } from "../globals";
import { inThisContext } from "../loop/context";
import process from "../modules/process";
import { functions } from "../modules/timers";
import { system } from "../native/system";

const queueJob = globalThis.queueMicrotask;

function queueMicrotask(callback: unknown): void {
  validateFunction(callback, "callback");
  queueJob(inThisContext(callback));
}

defineGlobals({ process });
Object.assign(globalThis, { global: globalThis, queueMicrotask }, functions);
Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });
Reflect.deleteProperty(globalThis, "InternalError");
Math.random = Object.defineProperty(system.random, "length", { value: 0 });

const hooks = (): typeof import("node:perf_hooks") => require("node:perf_hooks");
lazyGlobals({
  performance: () => hooks().performance,
  Performance: () => hooks().performance.constructor,
  PerformanceEntry: () => hooks().PerformanceEntry,
  PerformanceMark: () => hooks().PerformanceMark,
  PerformanceMeasure: () => Reflect.get(hooks(), "PerformanceMeasure"),
  PerformanceObserver: () => hooks().PerformanceObserver,
});
