// V8's call sites, over the engine's.

import { type Origin, originOf } from "./origins";

/** What the engine knows of a frame. */
export interface Frame {
  isNative(): boolean;
  isConstructor(): boolean;
  getFileName(): string | null;
  getFunction(): unknown;
  getFunctionName(): string | null;
  getLineNumber(): number;
  getColumnNumber(): number;
}

/** V8 shows no frame for these. */
const UNSEEN = new Set<unknown>([Function.prototype.call, Function.prototype.apply, Reflect.apply, Reflect.construct]);

/** A native function is shown if the program called it. */
export function isShown(frame: Frame, index: number, frames: Frame[]): boolean {
  if (!frame.isNative()) return true;
  const isOurs = frames[index + 1]?.getFileName()?.startsWith("node:");
  return !isOurs && frame.getFunctionName() !== null && !UNSEEN.has(frame.getFunction());
}

/** The engine keeps no `this`, so no frame is a method's. */
export class CallSite {
  readonly #frame: Frame;
  readonly #origin: Origin | undefined;

  constructor(frame: Frame) {
    this.#frame = frame;
    const name = frame.getFileName();
    this.#origin = name === null ? undefined : originOf(name, frame.getLineNumber(), frame.getColumnNumber());
  }

  getFileName(): string | null {
    return this.#origin?.file ?? null;
  }

  getScriptNameOrSourceURL(): string | null {
    return this.getFileName();
  }

  getLineNumber(): number | null {
    return this.#origin?.line ?? null;
  }

  getColumnNumber(): number | null {
    return this.#origin?.column ?? null;
  }

  isConstructor(): boolean {
    return this.#frame.isConstructor();
  }

  isEval(): boolean {
    return this.#frame.getFileName() === "<input>";
  }

  getFunctionName(): string | null {
    const name = this.#frame.getFunctionName();
    return name === "<eval>" ? null : name;
  }

  toString(): string {
    const origin = this.#origin;
    const place = origin ? `${origin.file}:${origin.line}:${origin.column}` : "<anonymous>";
    const name = this.getFunctionName();
    if (this.isConstructor()) return `new ${name ?? "<anonymous>"} (${place})`;
    return name ? `${name} (${place})` : place;
  }
}

/** The answers that V8 gives for a plain call in strict code. */
const CONSTANT_ANSWERS = {
  getThis: undefined,
  getFunction: undefined,
  getEvalOrigin: undefined,
  getTypeName: null,
  getMethodName: null,
  getPromiseIndex: null,
  getEnclosingLineNumber: null,
  getEnclosingColumnNumber: null,
  getScriptHash: "",
  isToplevel: true,
  isNative: false,
  isAsync: false,
  isPromiseAll: false,
};
for (const [name, answer] of Object.entries(CONSTANT_ANSWERS)) {
  Object.defineProperty(CallSite.prototype, name, { value: () => answer, writable: true, configurable: true });
}
