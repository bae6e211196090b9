// One request through the host's `sandbox/http`, which names its call and carries whole bodies.

import { Buffer } from "node:buffer";

import { AnnaError } from "../errors.js";

/**
 * @import { Json } from "../wire.js"
 * @typedef {(method: string, params: Json, signal: AbortSignal) => Promise<any>} NamedCall
 * @typedef {{method: string, url: URL, headers: [string, string][], signal: AbortSignal}} Hop
 */

/** The most that `sandbox/http` carries. */
export const MAX_WHOLE_BODY = 8 << 20;
const BODILESS = [204, 205, 304];
/** @type {Record<string, "gunzipSync" | "inflateSync" | "brotliDecompressSync">} */
const DECODERS = {
  gzip: "gunzipSync",
  "x-gzip": "gunzipSync",
  deflate: "inflateSync",
  br: "brotliDecompressSync",
};

/** @param {NamedCall} call @param {Hop} hop @param {Buffer} body */
export async function fetchByName(call, { method, url, headers, signal }, body) {
  const params = { method, url: url.href, headers, body_b64: body.toString("base64") || undefined };
  const reply = await exchange(call, params, signal);
  const received = headersOf(reply);
  const content = BODILESS.includes(reply.status) ? null : await bodyOf(reply, received);
  return new Response(content, { status: reply.status, headers: received });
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

/** @param {NamedCall} call @param {Json} params @param {AbortSignal} signal @returns {Promise<Json>} */
function exchange(call, params, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort);
    call("sandbox/http", params, signal)
      .then(resolve, (cause) => {
        const refused = cause instanceof AnnaError;
        reject(refused ? new TypeError(`fetch failed: ${cause.message}`, { cause }) : cause);
      })
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
