// Node's coded errors, worded as Node words them, and the argument checks that throw them.

import { inspect } from "./util/inspect";

const LONGEST_RECEIVED_STRING = 28;
const LONGEST_RECEIVED_VALUE = 128;
const TYPE_NAMES = new Set([
  "string",
  "function",
  "number",
  "object",
  "Function",
  "Object",
  "boolean",
  "bigint",
  "symbol",
]);
const CLASS_NAME = /^[A-Z][a-zA-Z0-9]*$/;

export type CodedError<E extends Error = Error> = E & { code: string };

function toString(this: CodedError): string {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/** An error as Node's JavaScript makes it: `code` is a property, and shows in `stack` and `toString()`. */
export function codedError<E extends Error>(
  Base: new (message: string) => E,
  code: string,
  message: string,
  properties?: object,
): CodedError<E> {
  const error = Object.assign(new Base(message), { code }, properties);
  Object.defineProperty(error, "toString", { value: toString, writable: true, configurable: true });
  const { name, stack } = error;
  if (typeof stack === "string" && stack.startsWith(name)) {
    Object.defineProperty(error, "stack", {
      value: `${name} [${code}]${stack.slice(name.length)}`,
      writable: true,
      configurable: true,
    });
  }
  return error;
}

/** An error as Node's C++ makes it: `code` is only a property. */
export function plainCodedError<E extends Error>(
  Base: new (message: string) => E,
  code: string,
  message: string,
  properties?: object,
): CodedError<E> {
  return Object.assign(new Base(message), { code }, properties);
}

export class AbortError extends Error {
  code = "ABORT_ERR";
  override name = "AbortError";

  constructor(message = "The operation was aborted", options?: ErrorOptions) {
    super(message, options);
  }
}

/** The error of an operation that `signal` ended. */
export function abortError(signal?: { reason?: unknown }): AbortError {
  return new AbortError(undefined, signal && { cause: signal.reason });
}

function list(items: readonly string[], word: string): string {
  if (items.length < 3) return items.join(` ${word} `);
  return `${items.slice(0, -1).join(", ")}, ${word} ${items.at(-1)}`;
}

/** What follows "Received" in a message about a type. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    const { constructor } = value;
    return constructor && "name" in constructor ? `an instance of ${constructor.name}` : inspect(value, { depth: -1 });
  }
  if (typeof value !== "string") return `type ${typeof value} (${inspect(value)})`;
  const text = value.length > LONGEST_RECEIVED_STRING ? `${value.slice(0, LONGEST_RECEIVED_STRING - 3)}...` : value;
  return `type string (${text.includes("'") ? JSON.stringify(text) : `'${text}'`})`;
}

function describeExpected(expected: readonly string[]): string {
  let types = expected.filter((name) => TYPE_NAMES.has(name)).map((name) => name.toLowerCase());
  const classes = expected.filter((name) => !TYPE_NAMES.has(name) && CLASS_NAME.test(name));
  const others = expected.filter((name) => !TYPE_NAMES.has(name) && !CLASS_NAME.test(name));
  if (classes.length > 0 && types.includes("object")) {
    types = types.filter((name) => name !== "object");
    classes.push("Object");
  }
  const parts = [];
  if (types.length > 0) parts.push(`${types.length > 1 ? "one " : ""}of type ${list(types, "or")}`);
  if (classes.length > 0) parts.push(`an instance of ${list(classes, "or")}`);
  if (others.length > 1) parts.push(`one of ${list(others, "or")}`);
  else for (const other of others) parts.push(other === other.toLowerCase() ? other : `an ${other}`);
  return parts.join(" or ");
}

const roleOf = (name: string) => (name.includes(".") ? "property" : "argument");

export function invalidArgType(
  name: string,
  expected: string | readonly string[],
  actual: unknown,
): CodedError<TypeError> {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${roleOf(name)}`;
  const wanted = describeExpected(typeof expected === "string" ? [expected] : expected);
  return codedError(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    `The ${subject} must be ${wanted}. Received ${describeType(actual)}`,
  );
}

export function invalidArgValue(
  name: string,
  value: unknown,
  reason = "is invalid",
  Base: new (message: string) => Error = TypeError,
): CodedError {
  const shown = inspect(value);
  const received = shown.length > LONGEST_RECEIVED_VALUE ? `${shown.slice(0, LONGEST_RECEIVED_VALUE)}...` : shown;
  return codedError(Base, "ERR_INVALID_ARG_VALUE", `The ${roleOf(name)} '${name}' ${reason}. Received ${received}`);
}

export function outOfRange(name: string, range: string, value: unknown): CodedError<RangeError> {
  const isWhole = typeof value === "bigint" || Number.isInteger(value);
  const isLarge = isWhole && Math.abs(Number(value)) > 2 ** 32;
  const received = isLarge ? inspect(value, { numericSeparator: true }) : inspect(value);
  return codedError(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${received}`,
  );
}

export function missingArgs(...names: (string | string[])[]): CodedError<TypeError> {
  const quoted = names.map((name) =>
    [name]
      .flat()
      .map((one) => `"${one}"`)
      .join(" or "),
  );
  return codedError(
    TypeError,
    "ERR_MISSING_ARGS",
    `The ${list(quoted, "and")} argument${names.length > 1 ? "s" : ""} must be specified`,
  );
}

export function invalidReturnValue(expected: string, name: string, value: unknown): CodedError<TypeError> {
  return codedError(
    TypeError,
    "ERR_INVALID_RETURN_VALUE",
    `Expected ${expected} to be returned from the "${name}" function but got ${describeType(value)}.`,
  );
}

export const invalidThis = (type: string) =>
  codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${type}`);
export const invalidState = (why: string, Base: new (message: string) => Error = Error) =>
  codedError(Base, "ERR_INVALID_STATE", `Invalid state: ${why}`);
export const illegalConstructor = () => codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
export const methodNotImplemented = (name: string) =>
  codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${name} method is not implemented`);
export const unknownEncoding = (encoding: unknown) =>
  codedError(
    TypeError,
    "ERR_UNKNOWN_ENCODING",
    `Unknown encoding: ${typeof encoding === "string" ? encoding : inspect(encoding)}`,
  );

export function validateString(value: unknown, name: string): asserts value is string {
  if (typeof value !== "string") throw invalidArgType(name, "string", value);
}

export function validateBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== "boolean") throw invalidArgType(name, "boolean", value);
}

export function validateFunction(value: unknown, name: string): asserts value is (...args: never[]) => unknown {
  if (typeof value !== "function") throw invalidArgType(name, "Function", value);
}

/** Refuses null, arrays and functions too. */
export function validateObject(value: unknown, name: string): asserts value is object {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw invalidArgType(name, "Object", value);
}

export function validateArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw invalidArgType(name, "Array", value);
}

export function validateBuffer(value: unknown, name = "buffer"): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) throw invalidArgType(name, ["Buffer", "TypedArray", "DataView"], value);
}

export function validateNumber(value: unknown, name: string, min?: number, max?: number): asserts value is number {
  if (typeof value !== "number") throw invalidArgType(name, "number", value);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = [min === undefined ? "" : `>= ${min}`, max === undefined ? "" : `<= ${max}`];
  throw outOfRange(name, bounds.filter(Boolean).join(" && "), value);
}

export function validateInteger(
  value: unknown,
  name: string,
  min = Number.MIN_SAFE_INTEGER,
  max = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value !== "number") throw invalidArgType(name, "number", value);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

export function validateInt32(
  value: unknown,
  name: string,
  min = -(2 ** 31),
  max = 2 ** 31 - 1,
): asserts value is number {
  validateInteger(value, name, min, max);
}

export function validateUint32(value: unknown, name: string, positive = false): asserts value is number {
  validateInteger(value, name, positive ? 1 : 0, 2 ** 32 - 1);
}

export function validateOneOf<T>(value: unknown, name: string, choices: readonly T[]): asserts value is T {
  if (choices.includes(value as T)) return;
  const shown = choices.map((choice) => (typeof choice === "string" ? `'${choice}'` : String(choice)));
  throw invalidArgValue(name, value, `must be one of: ${shown.join(", ")}`);
}

/** Lets `undefined` pass, as a signal is nearly always optional. */
export function validateAbortSignal(value: unknown, name: string): asserts value is AbortSignal | undefined {
  if (value === undefined || (typeof value === "object" && value !== null && "aborted" in value)) return;
  throw invalidArgType(name, "AbortSignal", value);
}
