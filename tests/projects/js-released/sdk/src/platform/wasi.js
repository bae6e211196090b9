// The SDK in the sandbox.

import { getStdin } from "wasi:cli/stdin@0.2.0";
import { getStdout } from "wasi:cli/stdout@0.2.0";

import { fetcher } from "./fetch.js";

/** @import { Context } from "../services.js" */

export { fetcher };

const READ_SIZE = 1n << 16n;
/** The most that WASI takes in one blocking write. */
const WRITE_SIZE = 4096;
/** While calls run, stdin is looked at again after this share of the time that it was silent... */
const PAUSE_SHARE = 1 / 8;
/** ...but at least this often. */
const MAX_PAUSE_MS = 50;

const stdout = getStdout();
/** Ends a pause of `input`, as what is written may be answered at once. */
let hurry = () => {};

/**
 * @param {Promise<void>} serving
 * @param {() => Context | undefined} current
 */
export function start(serving, current) {
  globalThis.fetch = async (input, init) => {
    const context = current();
    if (!context)
      throw new TypeError("the sandbox makes requests only while a tool is being called");
    return context.fetch(input, init);
  };
  // The launcher waits for this, so that a program need not await `serve`.
  Reflect.set(globalThis, Symbol.for("executa.serving"), serving);
  return serving;
}

/**
 * The engine's event loop cannot wait for stdin, and a blocking read stops its
 * timers. So stdin is polled while calls are running, and waited for when none is.
 * @param {() => boolean} isIdle
 * @returns {AsyncIterable<Uint8Array>}
 */
export async function* input(isIdle) {
  const stdin = getStdin();
  for (let silentMs = 0, pauseMs = 0; ; silentMs += pauseMs) {
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, pauseMs);
      hurry = () => {
        if (pauseMs === 0) return;
        silentMs = pauseMs = 0;
        clearTimeout(timer);
        setTimeout(resolve);
      };
    });
    let chunk;
    try {
      chunk = isIdle() ? stdin.blockingRead(READ_SIZE) : stdin.read(READ_SIZE);
    } catch (error) {
      if (Object(error).payload?.tag === "closed") return;
      throw error;
    }
    if (chunk.length > 0) {
      silentMs = pauseMs = 0;
      yield chunk;
    } else {
      pauseMs = Math.min(Math.floor(silentMs * PAUSE_SHARE) + 1, MAX_PAUSE_MS);
    }
  }
}

/** @param {string} text */
export function write(text) {
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length; at += WRITE_SIZE) {
    stdout.blockingWriteAndFlush(bytes.subarray(at, at + WRITE_SIZE));
  }
  hurry();
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return bytes.toBase64();
}
