// One call's context. services.d.ts documents it.

import * as platform from "#platform";

import { agent } from "./agent.js";
import { files, uploader } from "./files.js";
import { images, models } from "./models.js";
import { storage } from "./storage.js";
import { web } from "./web.js";

/**
 * @import { Context } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

/** Where a context keeps the services that it has made, and what it makes them from. */
const KEPT = Symbol("kept");

/** @type {PropertyDescriptorMap} Making every service would cost a small call a tenth of its time. */
const SERVICES = {};
for (const [name, make] of Object.entries({ images, storage, files, web, agent })) {
  SERVICES[name] = {
    enumerable: true,
    configurable: true,
    /** @this {any} */
    get() {
      const kept = this[KEPT];
      return (kept[name] ??= make(kept.call, kept.fetch));
    },
    set(value) {
      Object.defineProperty(this, name, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    },
  };
}

/**
 * @param {Json} invoke The request's params.
 * @param {object} anna
 * @param {(method: string, params: Json, signal?: AbortSignal) => Promise<any>} anna.call
 * @param {(method: string, params: Json) => void} anna.notify
 * @param {(text: string) => void} anna.display
 * @returns {Context}
 */
export function createContext(invoke, anna) {
  const invokeId = invoke.context?.invoke_id ?? invoke.invoke_id ?? undefined;
  /** @param {Json} params */
  const stamp = (params) =>
    invokeId ? { ...params, context: { ...params.context, invoke_id: invokeId } } : params;
  /** @type {Context["call"] & Call} */
  const call = (method, params = {}) => anna.call(method, stamp(params));
  const fetch = platform.fetcher((method, params, signal) =>
    anna.call(method, stamp(params), signal),
  );
  const context = {
    invokeId,
    credentials: invoke.context?.credentials ?? {},
    deadline: invoke.context?.deadline_ms ?? invoke.deadline_ms ?? undefined,
    call,
    fetch,
    /** @param {Json} data */
    progress: (data) => anna.notify("executa/progress", stamp({ type: "progress", data })),
    display: anna.display,
    ...models(call),
    upload: uploader(call, fetch),
    [KEPT]: { call, fetch },
  };
  return /** @type {any} */ (Object.defineProperties(context, SERVICES));
}
