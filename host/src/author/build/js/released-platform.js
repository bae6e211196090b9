// Stands in for `src/platform/wasi.js` in a project's copy of the SDK of version 0.1.0.
// It imports nothing of Node's, since such a project is bundled as for a browser.

// @ts-expect-error: the file is in that copy.
export { fetcher } from "./fetch.js";

/**
 * @param {Promise<void>} serving
 * @param {() => {fetch: typeof fetch} | undefined} current
 */
export function start(serving, current) {
  /** @type {typeof fetch} */
  const value = async (input, init) => {
    const context = current();
    if (context) return context.fetch(input, init);
    throw new TypeError("the sandbox makes requests only while a tool is being called");
  };
  Object.defineProperty(globalThis, "fetch", { value, writable: true, configurable: true });
  // That version's engine went on after one.
  process.on("unhandledRejection", (reason) => console.error("Unhandled rejection:", reason));
  return serving;
}

/** @returns {AsyncIterable<Uint8Array>} */
export function input() {
  /** @type {IteratorResult<Uint8Array>[]} */
  const arrived = [];
  /** @type {((result: IteratorResult<Uint8Array>) => void) | undefined} */
  let waiting;
  /** @param {IteratorResult<Uint8Array>} result */
  const deliver = (result) => {
    if (waiting) waiting(result);
    else arrived.push(result);
    waiting = undefined;
  };
  process.stdin.on("data", (value) => deliver({ value, done: false }));
  process.stdin.on("end", () => deliver({ value: undefined, done: true }));
  /** @returns {Promise<IteratorResult<Uint8Array>>} */
  const next = () =>
    new Promise((resolve) => {
      const result = arrived.shift();
      if (result) resolve(result);
      else waiting = resolve;
    });
  return { [Symbol.asyncIterator]: () => ({ next }) };
}

/** @param {string} text */
export function write(text) {
  process.stdout.write(text);
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return bytes.toBase64();
}
