// Ways to add to the global object.

import { restoreNames } from "./names";

/** As in Node, they can be replaced, and are not enumerated. */
export function defineGlobals(values: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(restoreNames(values))) {
    const descriptor = { value, writable: true, configurable: true, enumerable: false };
    Object.defineProperty(globalThis, name, descriptor);
  }
}

/** Each is made when it is first read. */
export function lazyGlobals(makers: Record<string, () => unknown>): void {
  for (const [name, make] of Object.entries(makers)) {
    const set = (value: unknown) => defineGlobals({ [name]: value });
    const get = () => {
      const value = make();
      set(value);
      return value;
    };
    Object.defineProperty(globalThis, name, { get, set, configurable: true, enumerable: false });
  }
}
