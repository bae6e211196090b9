// The parts of `util` that make one function from another.

import { codedError, invalidArgType, validateFunction, validateString } from "../errors";
import { nextTick } from "../loop/tasks";

type AnyFunction = (...args: unknown[]) => unknown;

const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

const markPromisified = (target: object) =>
  Object.defineProperty(target, CUSTOM, { value: target, configurable: true });

export function promisify(original: unknown): object {
  validateFunction(original, "original");
  const custom: unknown = Reflect.get(original, CUSTOM);
  if (custom) {
    validateFunction(custom, "util.promisify.custom");
    return markPromisified(custom);
  }
  function promisified(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const callback = (error: unknown, result: unknown) => (error ? reject(error) : resolve(result));
      Reflect.apply(original as AnyFunction, this, [...args, callback]);
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(promisified), Object.getOwnPropertyDescriptors(original));
}
promisify.custom = CUSTOM;

export function callbackify(original: unknown): object {
  validateFunction(original, "original");
  function callbackified(this: unknown, ...args: unknown[]): void {
    const last = args.pop();
    validateFunction(last, "last argument");
    const callback = (last as AnyFunction).bind(this);
    (Reflect.apply(original as AnyFunction, this, args) as Promise<unknown>).then(
      (value) => nextTick(callback, null, value),
      (reason) =>
        nextTick(
          callback,
          reason || codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", { reason }),
        ),
    );
  }
  Object.defineProperties(callbackified, Object.getOwnPropertyDescriptors(original));
  return Object.defineProperties(callbackified, {
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

const warnedCodes = new Set<string>();

export function deprecate(original: AnyFunction, message: string, code?: string): AnyFunction {
  if (code !== undefined) validateString(code, "code");
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned && !process.noDeprecation && !(code && warnedCodes.has(code))) {
      hasWarned = true;
      if (code) warnedCodes.add(code);
      process.emitWarning(message, "DeprecationWarning", code);
    }
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(Object.setPrototypeOf(deprecated, original), "length", { value: original.length });
}

export function inherits(child?: AnyFunction, parent?: AnyFunction): void {
  if (child === undefined || child === null) throw invalidArgType("ctor", "Function", child);
  if (parent === undefined || parent === null) throw invalidArgType("superCtor", "Function", parent);
  if (parent.prototype === undefined) throw invalidArgType("superCtor.prototype", "Object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}
