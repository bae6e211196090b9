// The SDK in the sandbox.

import { AnnaError, HTTP_FAILED, HTTP_REFUSED } from "../errors.js";

export { fetcher } from "./fetch.js";

/** The `code` of the sandbox's refusals. */
const REFUSED = "ERR_ACCESS_DENIED";
/** These are mistakes in the request, which never reached the host. */
const NOT_SENT = /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_)/;

/** Makes the global `fetch` fail as `context.fetch` does. */
export function start() {
  const plainFetch = fetch;
  globalThis.fetch = async (input, init) => {
    try {
      return await plainFetch(input, init);
    } catch (error) {
      throw withAnnaCause(error);
    }
  };
}

/** @param {unknown} error */
function withAnnaCause(error) {
  if (!(error instanceof TypeError && error.message.startsWith("fetch failed"))) return error;
  const { code, message } = Object(error.cause);
  if (typeof code !== "string" || NOT_SENT.test(code)) return error;
  const cause =
    code === REFUSED
      ? new AnnaError(HTTP_REFUSED, message, { errorCode: "HTTP_REFUSED" })
      : new AnnaError(HTTP_FAILED, message, { errorCode: "HTTP_FAILED" });
  cause.cause = error.cause;
  return new TypeError(`fetch failed: ${message}`, { cause });
}
