// `assert.throws`, `assert.rejects` and their opposites.

import { codedError, invalidArgType, invalidArgValue, invalidReturnValue, validateFunction } from "../errors";
import { isError } from "../inspect/heads";
import { isDeepEqual } from "../util/deep-equal";
import { inspect } from "../util/inspect";
import { isRegExp } from "../util/types";
import { AssertionError, type Failure, raise } from "./error";

type Check = (error: unknown) => unknown;
/** Absent if nothing was thrown, as `undefined` can be. */
type Outcome = { error: unknown } | undefined;
type Call = Required<Pick<Failure, "operator" | "stackStartFn">>;

const nounOf = ({ operator }: Call) => (/reject/i.test(operator) ? "rejection" : "exception");
const isErrorClass = (check: Check) => Object.prototype.isPrototypeOf.call(Error, check);
const isInstance = (error: unknown, check: Check) => check.prototype !== undefined && error instanceof check;
const isPromise = (value: unknown) =>
  typeof (value as Promise<unknown>)?.then === "function" && typeof (value as Promise<unknown>).catch === "function";

function run(block: unknown): Outcome {
  validateFunction(block, "fn");
  try {
    block();
    return undefined;
  } catch (error) {
    return { error };
  }
}

async function runAsync(block: unknown): Promise<Outcome> {
  const promise = typeof block === "function" ? block() : block;
  if (!isPromise(promise))
    throw promise === block
      ? invalidArgType("promiseFn", ["Function", "Promise"], block)
      : invalidReturnValue("instance of Promise", "promiseFn", promise);
  return promise.then(
    () => undefined,
    (error: unknown) => ({ error }),
  );
}

function wrongClass(actual: unknown, { name }: Check): string {
  const start = `The error is expected to be an instance of "${name}". Received`;
  if (!isError(actual)) return `${start} "${inspect(actual, { depth: -1 })}"`;
  const own = actual.constructor?.name || actual.name;
  const received = own === name ? "an error with identical name but a different prototype." : `"${own}"`;
  return `${start} ${received}${actual.message && `\n\nError message:\n\n${actual.message}`}`;
}

/** Why a class, a function or a regular expression does not accept the error. */
function objection(actual: unknown, expected: Check | RegExp): string | undefined {
  if (isRegExp(expected)) {
    if (expected.test(String(actual))) return undefined;
    return `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(actual))}\n`;
  }
  if (isInstance(actual, expected)) return undefined;
  if (isErrorClass(expected)) return wrongClass(actual, expected);
  const result = expected.call({}, actual);
  if (result === true) return undefined;
  const caught = isError(actual) ? `\n\nCaught error:\n\n${actual}` : "";
  return `The ${expected.name && `"${expected.name}" `}validation function is expected to return "true". Received ${inspect(result)}${caught}`;
}

/** The properties that were compared, for the message. */
const { Comparison } = { Comparison: class {} };

function checkProperties(actual: Record<string, unknown>, expected: Record<string, unknown>, failure: Failure): void {
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) throw invalidArgValue("error", expected, "may not be an empty object");
  const matches = (key: string) =>
    typeof actual[key] === "string" && isRegExp(expected[key]) && expected[key].test(actual[key]);
  if (keys.every((key) => matches(key) || (key in actual && isDeepEqual(actual[key], expected[key], "strict")))) return;
  const pick = (source: typeof actual) =>
    Object.assign(
      new Comparison(),
      ...keys.filter((key) => key in source).map((key) => ({ [key]: (matches(key) ? actual : source)[key] })),
    );
  raise(
    failure,
    () => new AssertionError({ actual: pick(actual), expected: pick(expected), operator: "deepStrictEqual" }).message,
  );
}

function expectError(call: Call, outcome: Outcome, args: unknown[]): void {
  const isMessageOnly = typeof args[0] === "string" && args.length === 1;
  const [expected, message] = isMessageOnly ? [undefined, args[0]] : args;
  if (expected !== undefined && typeof expected !== "object" && typeof expected !== "function") {
    throw invalidArgType("error", ["Object", "Error", "Function", "RegExp"], expected);
  }
  if (!outcome) {
    const name = (expected as Partial<Error> | undefined)?.name;
    raise({
      ...call,
      expected,
      message: `Missing expected ${nounOf(call)}${name ? ` (${name})` : ""}${message ? `: ${message}` : "."}`,
    });
  }
  const actual = outcome.error;
  if (isMessageOnly && (actual === message || (actual as Error | undefined)?.message === message)) {
    const what = actual === message ? "error" : "error message";
    throw codedError(
      TypeError,
      "ERR_AMBIGUOUS_ARGUMENT",
      `The "error/message" argument is ambiguous. The ${what} "${message}" is identical to the message.`,
    );
  }
  if (!expected) return;
  const failure = { ...call, actual, expected, message };
  if (typeof expected === "function" || isRegExp(expected)) {
    const why = objection(actual, expected as Check | RegExp);
    if (why) raise(failure, () => why);
  } else if (typeof actual === "object" && actual !== null) {
    checkProperties(actual as never, expected as never, failure);
  } else {
    throw Object.assign(new AssertionError({ ...failure, operator: "deepStrictEqual" }), { operator: call.operator });
  }
}

function expectNoError(call: Call, outcome: Outcome, args: unknown[]): void {
  if (!outcome) return;
  const [expected, message] = typeof args[0] === "string" ? [undefined, args[0]] : args;
  const actual = outcome.error;
  if (expected && typeof expected !== "function" && !isRegExp(expected))
    throw invalidArgType("expected", ["Function", "RegExp"], expected);
  if (expected && objection(actual, expected as Check | RegExp)) throw actual;
  const details = `${message ? `: ${message}` : "."}\nActual message: "${(actual as Error | undefined)?.message}"`;
  raise({ ...call, actual, expected, message: `Got unwanted ${nounOf(call)}${details}` });
}

export function throws(block: unknown, ...args: unknown[]): void {
  expectError({ operator: "throws", stackStartFn: throws }, run(block), args);
}

export async function rejects(block: unknown, ...args: unknown[]): Promise<void> {
  expectError({ operator: "rejects", stackStartFn: rejects }, await runAsync(block), args);
}

export function doesNotThrow(block: unknown, ...args: unknown[]): void {
  expectNoError({ operator: "doesNotThrow", stackStartFn: doesNotThrow }, run(block), args);
}

export async function doesNotReject(block: unknown, ...args: unknown[]): Promise<void> {
  expectNoError({ operator: "doesNotReject", stackStartFn: doesNotReject }, await runAsync(block), args);
}
