// Conversions between JavaScript's values and the JSON on the wire.

/**
 * @typedef {Record<string, any>} Json
 * @typedef {(method: string, params: Json) => Promise<any>} Call Makes a reverse call.
 */

/** @param {unknown} value @returns {value is Json} */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * A tool's result as an object, because Anna drops any other kind of data.
 * @param {any} result
 * @returns {Json}
 */
export function asObject(result) {
  const value = typeof result?.toJSON === "function" ? result.toJSON() : whole(result);
  if (value === undefined || value === null) return {};
  return isObject(value) ? value : { value };
}

/**
 * Refuses the collections that JSON would write as `{}`, losing all that they hold.
 * @param {any} value
 */
export function whole(value) {
  if ((value instanceof Map || value instanceof Set) && !("toJSON" in value)) {
    throw new TypeError("a Map or a Set has no JSON form; use Object.fromEntries or Array.from");
  }
  return value;
}

/**
 * Options under Anna's snake_case names.
 * @param {Json} [options]
 * @returns {Json}
 */
export function toWire(options = {}) {
  return rename(options, (key) => key.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`));
}

/**
 * A reply's fields under camelCase names.
 * @param {Json} reply
 * @returns {any}
 */
export function fromWire(reply) {
  return rename(reply, (key) => key.replace(/_([a-z])/g, (_, lower) => lower.toUpperCase()));
}

/**
 * Renames the top level only, since what lies below is the user's, and drops what is unset.
 * @param {Json} fields
 * @param {(key: string) => string} spell
 */
function rename(fields, spell) {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(set.map(([key, value]) => [spell(key), value]));
}
