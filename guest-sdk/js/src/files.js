// Anna's file storage and uploads, whose bytes travel by signed URLs.

import { AnnaError, FILE_TOO_LARGE, UPLOAD_TOO_LARGE } from "./errors.js";
import { scoped, unlessMissing, walk } from "./storage.js";
import { bytesOf, measure, put, transfer, whole } from "./transfer.js";
import { fromWire, toWire } from "./wire.js";

/**
 * @import { Abortable, Context, Files, Scoped } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

/** As base64, this still fits the shortest line that any of Anna's hosts reads. */
const MAX_INLINE_UPLOAD = 1 << 20;
/** Anna's own limits, and its errors for them. */
const FILE = { limit: 256 << 20, code: FILE_TOO_LARGE, errorCode: "STORAGE_VALUE_TOO_LARGE" };
const UPLOAD = { limit: 20 << 20, code: UPLOAD_TOO_LARGE, errorCode: "UPLOAD_TOO_LARGE" };

/** @param {Call} call @param {typeof globalThis.fetch} fetch @returns {Files} */
export function files(call, fetch) {
  /** @type {Files["url"]} */
  const url = async (path, options) => {
    const params = scoped({ ...options, path, expiresIn: options?.ttlSeconds });
    const reply = await unlessMissing(call("files/download_url", params));
    return reply && (reply.get_url ?? reply.url);
  };
  /** @param {string} path @param {Scoped & Abortable} [options] */
  const download = async (path, options) => {
    const { signal, ...rest } = options ?? {};
    const link = await url(path, rest);
    return link === undefined ? undefined : transfer(fetch, link, { method: "GET", signal });
  };
  return {
    url,
    async write(path, content, options = {}) {
      const { contentType = "application/octet-stream", scope, size, signal } = options;
      const source = measure(content, size);
      checkSize(path, source.size, FILE);
      signal?.throwIfAborted();
      const params = scoped({ path, scope, contentType, sizeBytes: source.size });
      const ticket = await call("files/upload_begin", params);
      const etag = await put(fetch, ticket, source, { contentType, signal });
      const stored = await call("files/upload_complete", toWire({ ...params, etag }));
      return { path, sizeBytes: source.size, ...fromWire(stored) };
    },
    async read(path, options) {
      const response = await download(path, options);
      return response && bytesOf(response);
    },
    async open(path, options) {
      const response = await download(path, options);
      return response && (response.body ?? new Blob().stream());
    },
    async delete(path, options) {
      await unlessMissing(call("files/delete", scoped({ ...options, path })));
    },
    async *list(prefix, options) {
      for await (const file of walk(call, "files/list", prefix, options)) {
        // Anna also lists uploads that have not finished, which cannot be read.
        if (!file.metadata?.__pending) yield file;
      }
    },
  };
}

/** @param {Call} call @param {typeof globalThis.fetch} fetch @returns {Context["upload"]} */
export function uploader(call, fetch) {
  /** @param {string} mode @param {Json} params */
  const step = (mode, params) => call("host/uploadFile", toWire({ mode, ...params }));
  return async (filename, content, mimeType, { purpose = "user_artifact", size, signal } = {}) => {
    const source = measure(content, size);
    checkSize(filename, source.size, UPLOAD);
    signal?.throwIfAborted();
    const file = { filename, mimeType, purpose };
    let reply;
    if (source.size <= MAX_INLINE_UPLOAD) {
      const contentB64 = (await whole(source)).toString("base64");
      reply = await step("inline", { ...file, contentB64 });
    } else {
      const sizes = { expectedBytes: source.size, sizeBytes: source.size };
      const ticket = await step("negotiate", { ...file, ...sizes });
      await put(fetch, ticket, source, { contentType: mimeType, signal });
      reply = await step("confirm", { r2Key: ticket.r2_key });
    }
    return { ...fromWire(reply), url: reply.download_url ?? reply.url };
  };
}

/** @param {string} name @param {number} size @param {typeof FILE} rule */
function checkSize(name, size, { limit, code, errorCode }) {
  if (size <= limit) return;
  const problem = `\`${name}\` has ${size} bytes, and Anna takes at most ${limit >> 20} MiB`;
  throw new AnnaError(code, `${problem}; split or compress it`, { errorCode });
}
