import { binding } from "./binding";

/** What the engine knows about a value and the language hides. */
export const values = binding<{
  /** The same number for all objects of one built-in kind, and 0 for a primitive. */
  classId(value: unknown): number;
  /** The state is 0 while pending, 1 if fulfilled and 2 if rejected. */
  promiseDetails(promise: object): [state: number, result: unknown];
  /** Throws if the proxy is revoked. */
  proxyDetails(proxy: object): [target: object, handler: object];
  /** For an iterator of a Map or Set. The collection is gone once it has ended; the kind is 0 for keys, 1 for values and 2 for entries. */
  iteratorDetails(
    iterator: object,
  ): [collection: Map<unknown, unknown> | Set<unknown> | undefined, kind: number, hasStarted: boolean];
}>("values");
