// `context.fetch`. Unlike the global one, it can use its own call's secrets while others run.
//
// A request streams through the global `fetch`, where it cannot name its call. If the host refuses
// it, nothing was sent, so it is made again as a reverse call, which can. Redirects are followed
// here, so that only the refused request is repeated.

import { Buffer } from "node:buffer";

import { AnnaError, HTTP_REFUSED } from "../errors.js";
import { reporting } from "./failures.js";
import { fetchByName, MAX_WHOLE_BODY } from "./named.js";

/**
 * @import { Hop, NamedCall } from "./named.js"
 */

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Headers that a redirect must not carry to another origin. */
const PRIVATE_HEADERS = ["authorization", "cookie", "proxy-authorization"];
/** Headers about the connection, which is the host's business. */
const HOSTS_HEADERS = ["connection", "keep-alive", "transfer-encoding", "upgrade", "expect"];

/** @param {NamedCall} call @param {typeof fetch} plainFetch @returns {typeof fetch} */
export function fetcher(call, plainFetch) {
  return async (input, init) => {
    const request = new Request(input, init);
    const redirect = init?.redirect ?? request.redirect;
    let url = new URL(request.url);
    let { method } = request;
    let body = await bodyOf(request, init);
    let headers = [...request.headers].filter(([name]) => !HOSTS_HEADERS.includes(name));
    if (isWhole(body)) headers = headers.filter(([name]) => name !== "content-length");
    if (!request.headers.has("user-agent")) headers.push(["user-agent", "node"]);
    const signal = init?.signal ?? request.signal;

    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      url.hash = "";
      const response = await send(call, plainFetch, { method, url, headers, signal }, body);
      const { status } = response;
      const location = response.headers.get("location");
      if (!REDIRECTS.includes(status) || location === null || redirect === "manual") {
        return Object.defineProperties(response, {
          url: { value: url.href },
          redirected: { value: redirects > 0 },
        });
      }
      await response.body?.cancel();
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
      if (!isWhole(body)) throw new TypeError("fetch failed: a large stream cannot be redirected");
      url = next;
    }
    throw new TypeError("fetch failed: too many redirects");
  };
}

/** @typedef {Buffer<ArrayBuffer> | AsyncIterable<Uint8Array>} Body */

/** @param {Body} body */
const isWhole = (body) => body instanceof Uint8Array;

/** @param {NamedCall} call @param {typeof fetch} plainFetch @param {Hop} hop @param {Body} body */
async function send(call, plainFetch, hop, body) {
  const { url, ...rest } = hop;
  const content = isWhole(body) && body.length === 0 ? null : body;
  const init = { ...rest, body: content, duplex: "half", redirect: "manual" };
  try {
    return reporting(await plainFetch(url, /** @type {RequestInit} */ (init)));
  } catch (error) {
    const { cause } = Object(error);
    const isRefused = cause instanceof AnnaError && cause.code === HTTP_REFUSED;
    if (!isRefused || !isWhole(body) || body.length > MAX_WHOLE_BODY) throw error;
    return fetchByName(call, hop, body);
  }
}

/**
 * A small stream becomes a buffer, which can be sent twice.
 * @param {Request} request @param {RequestInit} [init] @returns {Promise<Body>}
 */
async function bodyOf(request, init) {
  const isInMemory = init?.body && !(Symbol.asyncIterator in Object(init.body));
  if (isInMemory || !request.body) return Buffer.from(await request.arrayBuffer());
  const reader = request.body.getReader();
  /** @type {Uint8Array[]} */
  const start = [];
  const stop = () => void reader.cancel().catch(() => {});
  request.signal.throwIfAborted();
  request.signal.addEventListener("abort", stop);
  for (let size = 0; size <= MAX_WHOLE_BODY;) {
    const { done, value } = await reader.read();
    request.signal.throwIfAborted();
    if (done) return Buffer.concat(start);
    start.push(Buffer.from(value));
    size += value.length;
  }
  return (async function* () {
    try {
      yield* start.splice(0);
      for (let next; !(next = await reader.read()).done;) yield next.value;
    } finally {
      stop();
    }
  })();
}
