// The SDK under Node.js, for debuggers and tests. sandbox.js has the same exports.

/** @import * as sandbox from "./sandbox.js" */

/** @type {typeof sandbox.start} */
export const start = () => {};

/** @type {typeof sandbox.fetcher} */
export const fetcher = () => fetch;
