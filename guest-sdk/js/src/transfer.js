// A file's bytes on their way to or from one of Anna's signed URLs.

import { Buffer } from "node:buffer";

import { ToolError } from "./errors.js";

/**
 * @import { Json } from "./wire.js"
 * @typedef {{size: number, content: Uint8Array | AsyncIterable<unknown>}} Source
 */

const PIECE_BYTES = 256 << 10;
/** `fetch` copies a buffer, so a larger one is given to it in pieces. */
const MAX_COPIED_BYTES = 8 << 20;

/**
 * Whatever cannot be sent is refused here.
 * @param {any} content @param {number} [size] @returns {Source}
 */
export function measure(content, size) {
  if (typeof content === "string") content = new TextEncoder().encode(content);
  if (content instanceof ArrayBuffer) content = new Uint8Array(content);
  if (content instanceof Uint8Array) {
    if ((size ?? content.length) !== content.length) {
      throw new TypeError(`the content has ${content.length} bytes, but \`size\` is ${size}`);
    }
    const isCopied = content.length <= MAX_COPIED_BYTES;
    return { size: content.length, content: isCopied ? new Uint8Array(content) : content };
  }
  if (!(Symbol.asyncIterator in Object(content))) {
    throw new TypeError("a file's content must be a string or a Uint8Array, or a stream of bytes");
  }
  if (size === undefined || !Number.isSafeInteger(size) || size < 0) {
    throw new TypeError("a stream needs the option `size`, its length in bytes");
  }
  return { size, content };
}

/**
 * Holds the last piece back until the content has ended, so a wrong file is never whole.
 * @param {Source} source
 */
async function* pieces({ size, content }) {
  if (content instanceof Uint8Array) {
    for (let at = 0; at < size; at += PIECE_BYTES) {
      yield new Uint8Array(content.subarray(at, at + PIECE_BYTES));
    }
    return;
  }
  let [seen, last] = [0, /** @type {Uint8Array | undefined} */ (undefined)];
  for await (const given of content) {
    const piece = typeof given === "string" ? Buffer.from(given) : given;
    if (!(piece instanceof Uint8Array)) throw new ToolError("a file's stream must give bytes");
    if (piece.length === 0) continue;
    seen += piece.length;
    if (seen > size) throw new ToolError(`the content is longer than its size of ${size} bytes`);
    if (seen < size) yield piece;
    else last = piece;
  }
  if (seen < size) throw new ToolError(`the content ended after ${seen} of its ${size} bytes`);
  if (last) yield last;
}

/** @param {Source} source */
export async function whole(source) {
  const all = [];
  for await (const piece of pieces(source)) all.push(Buffer.from(piece));
  return Buffer.concat(all);
}

/**
 * Returns the stored object's etag.
 * @param {typeof globalThis.fetch} fetch
 * @param {Json} ticket
 * @param {Source} source
 * @param {{contentType: string, signal?: AbortSignal}} options
 */
export async function put(fetch, ticket, source, { contentType, signal }) {
  // Anna's own headers win, since the URL's signature covers them.
  const headers = new Headers(ticket.headers ?? {});
  if (!headers.has("content-type")) headers.set("content-type", contentType);
  /** @type {Json} */
  const init = { method: "PUT", headers, signal, body: source.content };
  if (!(source.content instanceof Uint8Array) || source.size > MAX_COPIED_BYTES) {
    headers.set("content-length", String(source.size));
    // Node keeps a copy of the whole stream, unless it knows that it will follow no redirect.
    Object.assign(init, { body: pieces(source), duplex: "half", redirect: "error", window: null });
  }
  const response = await transfer(fetch, ticket.put_url ?? ticket.presigned_url, init);
  await response.body?.cancel();
  return response.headers.get("etag");
}

/**
 * Its error leaves out the URL, which is a secret.
 * @param {typeof globalThis.fetch} fetch @param {string} url @param {RequestInit} init
 */
export async function transfer(fetch, url, init) {
  const response = await fetch(url, init).catch((error) => {
    throw error?.cause instanceof ToolError ? error.cause : error;
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new ToolError(`the file store answered a ${init.method} with status ${response.status}`);
}

/** Unlike `arrayBuffer`, it holds the bytes only once. @param {Response} response */
export async function bytesOf(response) {
  const { body, headers } = response;
  const size = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
  if (!body || !size) return new Uint8Array(await response.arrayBuffer());
  const [bytes, reader] = [new Uint8Array(size), body.getReader()];
  for (let at = 0, next; !(next = await reader.read()).done; at += next.value.length) {
    bytes.set(next.value, at);
  }
  return bytes;
}
