import { AssertionError, raise } from "../assert/error";
import * as exceptions from "../assert/exceptions";
import { failedCall } from "../assert/source";
import { invalidArgType, missingArgs } from "../errors";
import { isDeepEqual } from "../util/deep-equal";
import { inspect } from "../util/inspect";
import { isRegExp } from "../util/types";

type Test = (actual: unknown, expected: unknown) => boolean;

/** `assert`, `assert.ok` and `assert.strict` are this function, with different properties. */
function truthiness() {
  return function ok(...args: unknown[]): void {
    if (args[0]) return;
    raise({ actual: args[0], expected: true, message: args[1], operator: "==", stackStartFn: ok }, () => {
      if (args.length === 0) return "No value argument passed to `assert.ok()`";
      const call = failedCall(ok);
      return call && `The expression evaluated to a falsy value:\n\n  ${call}\n`;
    });
  };
}

function comparison(operator: string, test: Test, wanted = true) {
  return function compare(actual: unknown, expected: unknown, message?: unknown): void {
    if (arguments.length < 2) throw missingArgs("actual", "expected");
    if (test(actual, expected) !== wanted) raise({ actual, expected, message, operator, stackStartFn: compare });
  };
}

function matching(operator: string, wanted: boolean) {
  return function match(actual: unknown, expected: unknown, message?: unknown): void {
    if (!isRegExp(expected)) throw invalidArgType("regexp", "RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === wanted) return;
    raise({ actual, expected, message, operator, stackStartFn: match }, () => {
      if (typeof actual !== "string")
        return `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
      return `The input ${wanted ? "did not" : "was expected to not"} match the regular expression ${inspect(expected)}. Input:\n\n${inspect(actual)}\n`;
    });
  };
}

function fail(...args: unknown[]): never {
  if (args.length < 2) raise({ message: args[0], operator: "fail", stackStartFn: fail }, () => "Failed");
  const [actual, expected, message, operator = args.length === 2 ? "!=" : "fail"] = args;
  raise({ actual, expected, message, operator: String(operator), stackStartFn: fail });
}

function ifError(actual?: Partial<Error> | null): void {
  if (actual === undefined || actual === null) return;
  const what = typeof actual.message === "string" ? actual.message || actual.constructor.name : inspect(actual);
  raise({
    actual,
    expected: null,
    operator: "ifError",
    message: `ifError got unwanted exception: ${what}`,
    stackStartFn: ifError,
  });
}

// eslint-disable-next-line eqeqeq
const isLooselyEqual: Test = (actual, expected) => actual == expected || Object.is(actual, expected);
const isLooselyAlike: Test = (actual, expected) => isDeepEqual(actual, expected, "loose");
const isStrictlyAlike: Test = (actual, expected) => isDeepEqual(actual, expected, "strict");

const ok = truthiness();
const strict = truthiness();
const members = {
  AssertionError,
  ok,
  fail,
  equal: comparison("==", isLooselyEqual),
  notEqual: comparison("!=", isLooselyEqual, false),
  deepEqual: comparison("deepEqual", isLooselyAlike),
  notDeepEqual: comparison("notDeepEqual", isLooselyAlike, false),
  deepStrictEqual: comparison("deepStrictEqual", isStrictlyAlike),
  notDeepStrictEqual: comparison("notDeepStrictEqual", isStrictlyAlike, false),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", Object.is, false),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", (actual, expected) =>
    isDeepEqual(actual, expected, "partial"),
  ),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  ...exceptions,
  ifError,
  strict,
};

Object.assign(strict, members, {
  equal: members.strictEqual,
  notEqual: members.notStrictEqual,
  deepEqual: members.deepStrictEqual,
  notDeepEqual: members.notDeepStrictEqual,
});

export default Object.assign(ok, members);
