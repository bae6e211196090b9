// The host's file calls block. So an asynchronous one is made at once, and only its result comes later.

import { abortError } from "../errors";
import { defer } from "../loop";
import type { Callback } from "./arguments";
import { isBadArgument } from "./failures";

/** `work` gives what the callback gets after its `null`. */
export function complete(callback: Callback, work: () => unknown[], signal?: AbortSignal): void {
  let outcome: Parameters<Callback>;
  try {
    outcome = signal?.aborted ? [null] : [null, ...work()];
  } catch (error) {
    if (isBadArgument(error)) throw error;
    outcome = [error as Error];
  }
  defer(() => (signal?.aborted ? callback(abortError(signal)) : callback(...outcome)));
}

export function promised<T>(work: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    complete(
      (error, result) => (error ? reject(error) : resolve(result as T)),
      () => [work()],
    );
  });
}

/** The promise of a function whose last argument is a callback. */
export function fromCallback<T>(start: (callback: Callback) => void): Promise<T> {
  return new Promise((resolve, reject) => start((error, result) => (error ? reject(error) : resolve(result as T))));
}
