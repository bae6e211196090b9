import { validateFunction } from "../errors";
import { Immediate } from "../loop/immediates";
import { Timeout, timeoutWithId } from "../loop/timeouts";
import { emitWarning } from "../process/warnings";

const MAX_DELAY_MS = 2 ** 31 - 1;

function start(callback: unknown, delay: unknown, args: unknown[], repeats: boolean): Timeout {
  validateFunction(callback, "callback");
  const ms = (delay as number) * 1;
  if (ms > MAX_DELAY_MS) {
    const text = `${ms} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`;
    emitWarning(text, "TimeoutOverflowWarning");
  }
  return new Timeout(callback, ms >= 1 && ms <= MAX_DELAY_MS ? ms : 1, args, repeats);
}

function setTimeout(callback: unknown, delay?: unknown, ...args: unknown[]): Timeout {
  return start(callback, delay, args, false);
}

function setInterval(callback: unknown, delay?: unknown, ...args: unknown[]): Timeout {
  return start(callback, delay, args, true);
}

function setImmediate(callback: unknown, ...args: unknown[]): Immediate {
  validateFunction(callback, "callback");
  return new Immediate(callback, args);
}

function clearTimeout(timeout: unknown): void {
  const isId = typeof timeout === "number" || typeof timeout === "string";
  if (timeout instanceof Timeout) timeout.close();
  else if (isId) timeoutWithId(Number(timeout))?.close();
}

function clearInterval(timeout: unknown): void {
  clearTimeout(timeout);
}

function clearImmediate(immediate: unknown): void {
  if (immediate instanceof Immediate) immediate[Symbol.dispose]();
}

const promises = (): typeof import("node:timers/promises") => require("node:timers/promises");

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
Object.defineProperty(setTimeout, PROMISIFIED, { get: () => promises().setTimeout });
Object.defineProperty(setImmediate, PROMISIFIED, { get: () => promises().setImmediate });

export const functions = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };

export default {
  ...functions,
  get promises() {
    return promises();
  },
};
