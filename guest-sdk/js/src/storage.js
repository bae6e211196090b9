// Anna's key-value storage, and what its file storage shares with it.

import { AnnaError } from "./errors.js";
import { fromWire, toWire, whole } from "./wire.js";

/**
 * @import { Storage } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

const NOT_FOUND = -32022;
/** The local runtime of `anna-app dev` has only this name for it. */
const LOCAL_NOT_FOUND = "not_found";

/** @param {Call} call @returns {Storage} */
export function storage(call) {
  return {
    async get(key, options) {
      const reply = await unlessMissing(call("storage/get", scoped({ ...options, key })));
      const { value = null, exists, etag } = reply ?? {};
      return (exists ?? value !== null) ? { value, etag: etag ?? undefined } : undefined;
    },
    async set(key, value, options) {
      const params = { ...scoped({ ...options, key }), value: whole(value) ?? null };
      return (await call("storage/set", params)).etag ?? undefined;
    },
    async delete(key, options) {
      await unlessMissing(call("storage/delete", scoped({ ...options, key })));
    },
    quota: async () => fromWire(await call("storage/quota_status", {})),
    list: (prefix, options) => walk(call, "storage/list", prefix, options),
  };
}

/**
 * Params that name their scope, since Anna's default varies.
 * @param {Json} options
 */
export function scoped(options) {
  return toWire({ ...options, scope: options.scope ?? "tool" });
}

/** @param {Promise<Json>} reply */
export async function unlessMissing(reply) {
  try {
    return await reply;
  } catch (error) {
    if (!(error instanceof AnnaError)) throw error;
    if (error.code === NOT_FOUND || error.errorCode === LOCAL_NOT_FOUND) return undefined;
    throw error;
  }
}

/** @param {Call} call @param {string} method @param {string} [prefix] @param {Json} [options] */
export async function* walk(call, method, prefix, options) {
  let cursor;
  do {
    /** @type {Json} */
    const page = await call(method, scoped({ ...options, prefix: prefix || undefined, cursor }));
    for (const item of page.items ?? []) yield fromWire(item);
    cursor = page.next_cursor;
  } while (cursor);
}
