// The web, searched and read by Anna.

import { fromWire, toWire } from "./wire.js";

/**
 * @import { Web } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

/** @param {Call} call @returns {Web} */
export function web(call) {
  /** @param {string} method @param {Json} params @param {string} key @param {Json} [defaults] */
  const list = async (method, params, key, defaults) => {
    /** @type {Json[]} */
    const entries = (await call(method, toWire(params)))[key] ?? [];
    return entries.map((entry) => Object.assign({ ...defaults }, fromWire(entry)));
  };
  return {
    search: (query, options) =>
      list("web/search", { ...options, query }, "results", { title: "", snippet: "" }),
    fetch: (urls, options) =>
      list("web/fetch", { ...options, urls }, "pages", { ok: false, content: "" }),
    searchImages: (query, options) => list("web/image_search", { ...options, query }, "results"),
    async fetchImage(url, options) {
      const reply = await call("web/image_fetch", toWire({ ...options, url }));
      const { path, mime_type, get_url, bytes_size } = reply;
      return fromWire({ path, mime_type, url: get_url, sizeBytes: bytes_size });
    },
  };
}
