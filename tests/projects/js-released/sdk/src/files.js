// Anna's file storage and uploads, whose bytes travel by signed URLs.

import { toBase64 } from "#platform";

import { ToolError } from "./errors.js";
import { scoped, unlessMissing, walk } from "./storage.js";
import { fromWire, toWire } from "./wire.js";

/**
 * @import { Context, Files } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

/** As base64, this still fits the shortest line that any of Anna's hosts reads. */
const MAX_INLINE_UPLOAD = 1 << 20;

/** @param {Call} call @param {typeof globalThis.fetch} fetch @returns {Files} */
export function files(call, fetch) {
  /** @type {Files["url"]} */
  const url = async (path, options) => {
    const params = scoped({ ...options, path, expiresIn: options?.ttlSeconds });
    const reply = await unlessMissing(call("files/download_url", params));
    return reply && (reply.get_url ?? reply.url);
  };
  return {
    url,
    async write(path, content, { contentType = "application/octet-stream", scope } = {}) {
      const bytes = toBytes(content);
      const params = scoped({ path, scope, contentType, sizeBytes: bytes.length });
      const etag = await put(fetch, await call("files/upload_begin", params), bytes, contentType);
      const stored = await call("files/upload_complete", toWire({ ...params, etag }));
      return { path, sizeBytes: bytes.length, ...fromWire(stored) };
    },
    async read(path, options) {
      const link = await url(path, options);
      if (link === undefined) return undefined;
      return new Uint8Array(await (await transfer(fetch, link, { method: "GET" })).arrayBuffer());
    },
    async delete(path, options) {
      await unlessMissing(call("files/delete", scoped({ ...options, path })));
    },
    list: (prefix, options) => walk(call, "files/list", prefix, options),
  };
}

/** @param {Call} call @param {typeof globalThis.fetch} fetch @returns {Context["upload"]} */
export function uploader(call, fetch) {
  /** @param {string} mode @param {Json} params */
  const step = (mode, params) => call("host/uploadFile", toWire({ mode, ...params }));
  return async (filename, content, mimeType, { purpose = "user_artifact" } = {}) => {
    const bytes = toBytes(content);
    const file = { filename, mimeType, purpose };
    let reply;
    if (bytes.length <= MAX_INLINE_UPLOAD) {
      reply = await step("inline", { ...file, contentB64: toBase64(bytes) });
    } else {
      const size = { expectedBytes: bytes.length, sizeBytes: bytes.length };
      const ticket = await step("negotiate", { ...file, ...size });
      await put(fetch, ticket, bytes, mimeType);
      reply = await step("confirm", { r2Key: ticket.r2_key });
    }
    return { ...fromWire(reply), url: reply.download_url ?? reply.url };
  };
}

/** @param {unknown} content */
function toBytes(content) {
  if (typeof content === "string") return new TextEncoder().encode(content);
  if (content instanceof Uint8Array || content instanceof ArrayBuffer) {
    return new Uint8Array(content);
  }
  // `Uint8Array` would take an object or a `Blob` for no bytes, and a file would be emptied.
  throw new TypeError("a file's content must be a string or a Uint8Array");
}

/**
 * Returns the stored object's etag.
 * @param {typeof globalThis.fetch} fetch
 * @param {Json} ticket
 * @param {Uint8Array<ArrayBuffer>} body
 * @param {string} contentType
 */
async function put(fetch, ticket, body, contentType) {
  // Anna's own headers win, since the URL's signature covers them.
  const headers = new Headers(ticket.headers ?? {});
  if (!headers.has("content-type")) headers.set("content-type", contentType);
  const url = ticket.put_url ?? ticket.presigned_url;
  return (await transfer(fetch, url, { method: "PUT", headers, body })).headers.get("etag");
}

/**
 * Its error leaves out the URL, which is a secret.
 * @param {typeof globalThis.fetch} fetch @param {string} url @param {RequestInit} init
 */
async function transfer(fetch, url, init) {
  const response = await fetch(url, init);
  if (response.ok) return response;
  throw new ToolError(`the file store answered a ${init.method} with status ${response.status}`);
}
