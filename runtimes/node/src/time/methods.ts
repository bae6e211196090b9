/** Adds to a built-in object as the engine would: replaceable, and not enumerated. */
export function defineMethods(target: object, methods: object): void {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: false });
  }
}
