// `fetch` through the host's `sandbox/http`. Unlike the engine's own, it follows
// redirects, belongs to one call, and says why a request was refused.

import { AnnaError } from "../errors.js";

/** @import { Call, Json } from "../wire.js" */

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODILESS = [204, 205, 304];
/** Headers that a redirect must not carry to another origin. */
const PRIVATE_HEADERS = ["authorization", "cookie", "proxy-authorization"];

/** @param {Call} call @returns {typeof fetch} */
export function fetcher(call) {
  return async (input, init) => {
    const request = new Request(input, init);
    const redirect = init?.redirect ?? "follow";
    let url = new URL(request.url);
    let { method } = request;
    let body = new Uint8Array(await request.arrayBuffer());
    let headers = [...request.headers].filter(([name]) => name !== "content-length");

    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      url.hash = "";
      const params = { method, url: url.href, headers, body_b64: body.toBase64() || undefined };
      const reply = await exchange(call, params, init?.signal ?? request.signal);
      const { status } = reply;
      const location = new Headers(reply.headers).get("location");
      if (!REDIRECTS.includes(status) || location === null || redirect === "manual") {
        const content = BODILESS.includes(status) ? null : Uint8Array.fromBase64(reply.body_b64);
        return Object.defineProperties(new Response(content, { status, headers: reply.headers }), {
          url: { value: url.href },
          redirected: { value: redirects > 0 },
        });
      }
      if (redirect === "error") throw new TypeError("fetch failed: unexpected redirect");

      const next = new URL(location, url);
      if (next.origin !== url.origin) {
        headers = headers.filter(([name]) => !PRIVATE_HEADERS.includes(name));
      }
      if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
        method = "GET";
        body = new Uint8Array();
        headers = headers.filter(([name]) => !name.startsWith("content-"));
      }
      url = next;
    }
    throw new TypeError("fetch failed: too many redirects");
  };
}

/** @param {Call} call @param {Json} params @param {AbortSignal} signal @returns {Promise<Json>} */
function exchange(call, params, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort);
    call("sandbox/http", params)
      .then(resolve, (cause) => {
        const refused = cause instanceof AnnaError;
        reject(refused ? new TypeError(`fetch failed: ${cause.message}`, { cause }) : cause);
      })
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
