// Gives the failures of the sandbox's `fetch` an `AnnaError` as their cause.

import { AnnaError, HTTP_FAILED, HTTP_REFUSED } from "../errors.js";

/** The `code` of the sandbox's refusals. */
const REFUSED = "ERR_ACCESS_DENIED";
/** These are mistakes in the request, which never reached the host. */
const NOT_SENT = /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_)/;
/** How `fetch` words a failure before the body, and within it. */
const FAILED = /^(fetch failed|terminated)/;

/** @param {unknown} error */
export function withAnnaCause(error) {
  if (!(error instanceof TypeError && FAILED.test(error.message))) return error;
  // The request's body was another response's, which has failed.
  if (error.cause instanceof TypeError && error.cause.cause instanceof AnnaError)
    return error.cause;
  const { code, message } = Object(error.cause);
  if (typeof code !== "string" || NOT_SENT.test(code)) return error;
  const cause =
    code === REFUSED
      ? new AnnaError(HTTP_REFUSED, message, { errorCode: "HTTP_REFUSED" })
      : new AnnaError(HTTP_FAILED, message, { errorCode: "HTTP_FAILED" });
  cause.cause = error.cause;
  return new TypeError(`fetch failed: ${message}`, { cause });
}

/** The same response, whose body fails in that way too. @param {Response} response */
export function reporting(response) {
  const reader = response.body?.getReader();
  if (!reader) return response;
  /** @type {UnderlyingDefaultSource<Uint8Array>} */
  const source = {
    async pull(controller) {
      const { done, value } = await reader.read().catch((error) => {
        throw withAnnaCause(error);
      });
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason).catch(() => {}),
  };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), response);
}
