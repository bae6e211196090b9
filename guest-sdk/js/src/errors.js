// The ways in which a call fails.

import { isObject } from "./wire.js";

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const FILE_TOO_LARGE = -32025;
export const HTTP_REFUSED = -32090;
export const HTTP_FAILED = -32091;
export const UPLOAD_TOO_LARGE = -32204;

export class ToolError extends Error {
  name = "ToolError";

  /** @param {string} message @param {Record<string, unknown>} [details] */
  constructor(message, details) {
    super(message);
    this.details = details;
  }
}

export class ArgumentError extends Error {
  name = "ArgumentError";

  /** @param {string} parameter @param {string} problem */
  constructor(parameter, problem) {
    super(`invalid argument \`${parameter}\`: ${problem}`);
    this.parameter = parameter;
  }
}

export class AnnaError extends Error {
  name = "AnnaError";

  /** @param {number} code @param {string} message @param {unknown} [data] */
  constructor(code, message, data) {
    super(message);
    this.code = code;
    this.data = data;
    /** @type {string | undefined} */
    this.errorCode = (isObject(data) && data.errorCode) || undefined;
  }
}

/**
 * The `result` or `error` that answers an invoke whose tool threw.
 * @param {unknown} thrown
 */
export function failure(thrown) {
  if (thrown instanceof ToolError) {
    return { result: { success: false, error: thrown.message, details: thrown.details } };
  }
  // As its standard demands, `fetch` wraps the host's refusal in a TypeError.
  const refusal = thrown instanceof TypeError ? thrown.cause : thrown;
  if (refusal instanceof AnnaError) {
    // Relaying the code itself would make an App report the plugin as down.
    const { code, errorCode, message } = refusal;
    const error = `${errorCode ?? code}: ${message}`;
    return { result: { success: false, error, details: { code, errorCode } } };
  }
  if (thrown instanceof ArgumentError) {
    return { error: { code: INVALID_PARAMS, message: thrown.message } };
  }
  const message = thrown instanceof Error ? String(thrown) : `uncaught ${show(thrown)}`;
  if (thrown instanceof Error) console.error(thrown);
  else console.error(message, thrown);
  return { error: { code: INTERNAL_ERROR, message } };
}

/** @param {unknown} value Anything, even an object that cannot be made a string. */
function show(value) {
  return typeof value === "object" && value !== null ? "object" : String(value);
}
