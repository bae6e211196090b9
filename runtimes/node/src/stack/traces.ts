// `error.stack` as V8 has it: the frames are taken when the error is made, and worded when it is first read.

import { CallSite, type Frame, isShown } from "./call-site";
import { reword } from "./wording";

type Prepare = (error: object, sites: CallSite[]) => unknown;

const { defineProperty, getPrototypeOf, hasOwn } = Object;
const { isError, captureStackTrace: captureFrames } = Error;
const describeError = Error.prototype.toString;

let isPreparing = false;

/** Lets a subclass put private fields on any object. */
class Adopter {
  constructor(target: object) {
    return target;
  }
}

class Traced extends Adopter {
  #frames: Frame[] | undefined;
  #stack: unknown;

  static has = (value: object) => #frames in value;

  static attach(target: object, frames: Frame[]): void {
    defineProperty(target, "stack", STACK);
    const traced = #frames in target ? target : new Traced(target);
    traced.#frames = frames;
  }

  static get(this: object): unknown {
    let holder: object | null = Object(this);
    while (holder && !(#frames in holder)) holder = getPrototypeOf(holder);
    if (!holder) return undefined;
    const frames = holder.#frames;
    if (frames) {
      holder.#stack = format(holder, frames);
      holder.#frames = undefined;
    }
    return holder.#stack;
  }

  static set(this: object, stack: unknown): void {
    if (#frames in this) [this.#frames, this.#stack] = [undefined, stack];
    else defineProperty(this, "stack", { value: stack, writable: true, configurable: true });
  }
}

const STACK = { get: Traced.get, set: Traced.set, enumerable: false, configurable: true };

function format(error: object, frames: Frame[]): unknown {
  const sites = frames.filter(isShown).map((frame) => new CallSite(frame));
  const prepare: unknown = Error.prepareStackTrace;
  if (typeof prepare !== "function" || isPreparing) return prepareStackTrace(error, sites);
  isPreparing = true;
  try {
    return (prepare as Prepare).call(Error, error, sites);
  } finally {
    isPreparing = false;
  }
}

function prepareStackTrace(error: object, sites: CallSite[]): string {
  return [describeError.call(error), ...sites].join("\n    at ");
}

/** A trace starts where `new` is written, not within the constructors of the error's classes. */
function withoutConstructors(error: object, frames: Frame[]): Frame[] {
  if (!frames[0]?.isConstructor()) return frames;
  const own = getPrototypeOf(error)?.constructor;
  const last = frames.findIndex((frame) => !frame.isConstructor() || frame.getFunction() === own);
  return frames[last]?.isConstructor() ? frames.slice(last + 1) : frames;
}

/** Stands for the target of `captureStackTrace`, which the engine would give a finished `stack`. */
const RECEIVER = {};
let captured: Frame[] = [];

/** The engine calls this for each new error, and again for whatever is thrown. */
function onTrace(value: unknown, frames: Frame[]): string {
  if (value === RECEIVER) captured = frames;
  else if (isError(value) && !Traced.has(value) && !hasOwn(value, "stack")) {
    const message = hasOwn(value, "message") ? reword(value, frames) : undefined;
    // In V8, `stack` is the first key.
    if (message !== undefined) delete (value as Partial<Error>).message;
    Traced.attach(value, withoutConstructors(value, frames));
    if (message !== undefined) defineProperty(value, "message", { value: message, writable: true, configurable: true });
  }
  return "";
}

function captureStackTrace(target: object, above?: unknown): void {
  if (Object(target) !== target) throw new TypeError(`Invalid argument ${String(target)}`);
  captured = [];
  captureFrames(RECEIVER, typeof above === "function" ? above : captureStackTrace);
  // The engine keeps every frame when `above` is not running, and V8 none.
  Traced.attach(target, captured[0]?.getFunction() === captureStackTrace ? [] : captured);
  captured = [];
}

/** For an error that was made with the stack too full to call `onTrace`. */
function bareStack(this: object): string | undefined {
  return isError(this) ? describeError.call(this) : undefined;
}

export function installTraces(): void {
  Reflect.set(Error, "prepareStackTrace", onTrace);
  for (const [name, value] of Object.entries({ prepareStackTrace, captureStackTrace })) {
    defineProperty(Error, name, { value, writable: true, configurable: true, enumerable: false });
  }
  defineProperty(Error.prototype, "stack", { get: bareStack, set: Traced.set, configurable: true });
}
