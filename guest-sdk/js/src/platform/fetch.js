// `fetch` through the host's `sandbox/http`. Unlike the global one, it belongs to one call.

import { Buffer } from "node:buffer";

import { AnnaError } from "../errors.js";

/** @import { Call, Json } from "../wire.js" */

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODILESS = [204, 205, 304];
/** Headers that a redirect must not carry to another origin. */
const PRIVATE_HEADERS = ["authorization", "cookie", "proxy-authorization"];
/** @type {Record<string, "gunzipSync" | "inflateSync" | "brotliDecompressSync">} */
const DECODERS = {
  gzip: "gunzipSync",
  "x-gzip": "gunzipSync",
  deflate: "inflateSync",
  br: "brotliDecompressSync",
};

/** @param {Call} call @returns {typeof fetch} */
export function fetcher(call) {
  return async (input, init) => {
    const request = new Request(input, init);
    const redirect = init?.redirect ?? "follow";
    let url = new URL(request.url);
    let { method } = request;
    let body = Buffer.from(await request.arrayBuffer());
    let headers = [...request.headers].filter(([name]) => name !== "content-length");
    if (!request.headers.has("user-agent")) headers.push(["user-agent", "node"]);

    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      url.hash = "";
      const params = {
        method,
        url: url.href,
        headers,
        body_b64: body.toString("base64") || undefined,
      };
      const reply = await exchange(call, params, init?.signal ?? request.signal);
      const { status } = reply;
      const received = headersOf(reply);
      const location = received.get("location");
      if (!REDIRECTS.includes(status) || location === null || redirect === "manual") {
        const content = BODILESS.includes(status) ? null : await bodyOf(reply, received);
        return Object.defineProperties(new Response(content, { status, headers: received }), {
          url: { value: url.href },
          redirected: { value: redirects > 0 },
        });
      }
      if (redirect === "error") throw new TypeError("fetch failed: unexpected redirect");

      const next = new URL(Buffer.from(location, "latin1").toString(), url);
      if (next.origin !== url.origin) {
        headers = headers.filter(([name]) => !PRIVATE_HEADERS.includes(name));
      }
      if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
        method = "GET";
        body = Buffer.alloc(0);
        headers = headers.filter(([name]) => !name.startsWith("content-"));
      }
      url = next;
    }
    throw new TypeError("fetch failed: too many redirects");
  };
}

/** The host sends text, and a header holds one character for each byte. @param {Json} reply */
function headersOf(reply) {
  const headers = new Headers();
  for (const [name, value] of reply.headers) {
    headers.append(name, Buffer.from(value).toString("latin1"));
  }
  return headers;
}

/** @param {Json} reply @param {Headers} headers */
async function bodyOf(reply, headers) {
  const body = Buffer.from(reply.body_b64, "base64");
  const codings = headers.get("content-encoding")?.toLowerCase().split(",") ?? [];
  const decoders = codings.map((coding) => DECODERS[coding.trim()]);
  if (body.length === 0 || decoders.length === 0 || !decoders.every(Boolean)) return body;
  const zlib = await import("node:zlib");
  return decoders.reduceRight((bytes, decoder) => zlib[decoder](bytes), body);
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
