// The SDK in the sandbox.

import { withAnnaCause } from "./failures.js";
import { fetcher as fetcherOver } from "./fetch.js";

/** @import { NamedCall } from "./named.js" */

/** Kept apart from the global, which a program may point at `context.fetch`. @type {typeof fetch} */
let reportingFetch;

/** Makes the global `fetch` fail as `context.fetch` does. */
export function start() {
  const plainFetch = fetch;
  globalThis.fetch = reportingFetch = async (input, init) => {
    try {
      return await plainFetch(input, init);
    } catch (error) {
      throw withAnnaCause(error);
    }
  };
}

/** @param {NamedCall} call */
export const fetcher = (call) => fetcherOver(call, reportingFetch);
