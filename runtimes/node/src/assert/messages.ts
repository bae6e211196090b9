// What a failed comparison says.

import util from "../modules/util";
import { inspect } from "../util/inspect";

const LONGEST_INLINE_PAIR = 12;
const LONGEST_MARKED_PAIR = 80;
const LONGEST_LOOSE_VALUE = 512;
const MOST_LINES = 50;
const UNCHANGED_LINES_SHOWN = 5;
const LEGEND = "+ actual - expected";

const DIFF_HEADINGS: Record<string, string | undefined> = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
};

const isObject = (value: unknown) => typeof value === "object" && value !== null;
const show = (value: unknown) =>
  inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: null,
    sorted: true,
    getters: true,
  });
const shorten = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 3)}...` : text);

/** Stacks always differ, and would hide the difference that matters. */
function withoutStack(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  if (Object.hasOwn(error, "cause")) Object.defineProperty(copy, "cause", { value: withoutStack(error.cause) });
  return Object.defineProperty(copy, "message", { value: error.message });
}

function compareLines(actual: string[], expected: string[]): string {
  const bare = (lines: string[]) => lines.map((line) => line.replace(/,$/, ""));
  const [actualLeft, expectedLeft] = [actual.values(), expected.values()];
  const output: string[] = [];
  let unchanged: string[] = [];
  for (const [side] of util.diff(bare(actual), bare(expected))) {
    if (side === 0) {
      const [left, right] = [actualLeft.next().value!, expectedLeft.next().value!];
      unchanged.push(`  ${left.endsWith(",") ? left : right}`);
      continue;
    }
    if (unchanged.length > UNCHANGED_LINES_SHOWN + 2)
      unchanged.splice(UNCHANGED_LINES_SHOWN, unchanged.length - UNCHANGED_LINES_SHOWN - 1, "...");
    output.push(...unchanged, side > 0 ? `+ ${actualLeft.next().value}` : `- ${expectedLeft.next().value}`);
    unchanged = [];
  }
  output.push(...unchanged.slice(0, UNCHANGED_LINES_SHOWN));
  return `${LEGEND}${output.includes("...") ? "\n... Skipped lines" : ""}\n\n${output.join("\n")}`;
}

function compareWords(actual: unknown, expected: unknown, left: string, right: string): string {
  const quotes = [actual, expected].filter((value) => typeof value === "string").length * 2;
  const length = left.length + right.length;
  if (length - quotes <= LONGEST_INLINE_PAIR && !(actual === 0 && expected === 0)) return `\n${left} !== ${right}`;
  const differsAt = left.split("").findIndex((character, i) => character !== right[i]);
  const mark = length <= LONGEST_MARKED_PAIR && differsAt >= 3 ? `\n${" ".repeat(differsAt + 2)}^` : "";
  return `${LEGEND}\n\n+ ${left}\n- ${right}${mark}`;
}

function difference(actual: unknown, expected: unknown, operator: string, message: string | undefined): string {
  const [left, right] = [show(actual), show(expected)];
  const areReferences = typeof actual === typeof expected && Object(actual) === actual && Object(expected) === expected;
  const heading =
    message ||
    (operator === "strictEqual" && areReferences
      ? 'Expected "actual" to be reference-equal to "expected":'
      : DIFF_HEADINGS[operator]);
  if (!(left + right).includes("\n") && !(isObject(actual) && isObject(expected)))
    return `${heading}\n${compareWords(actual, expected, left, right)}\n`;
  const lines = left.split("\n");
  if (left !== right) return `${heading}\n${compareLines(lines, right.split("\n"))}\n`;
  const body = lines.length > MOST_LINES ? ["... Skipped lines", ...lines.slice(0, MOST_LINES), "...}"] : lines;
  return `${message || "Values have same structure but are not reference-equal:"}\n\n${body.join("\n")}\n`;
}

function sameness(value: unknown, operator: string): string {
  const unequal = Object(value) === value ? 'not to be reference-equal to "expected"' : "to be strictly unequal to";
  const heading = `Expected "actual" ${operator === "notStrictEqual" ? unequal : "not to be strictly deep-equal to"}:`;
  const text = show(value);
  const lines = text.split("\n");
  if (lines.length === 1) return `${heading}${text.length > 5 ? "\n\n" : " "}${text}`;
  return `${heading}\n\n${(lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 4), "..."] : lines).join("\n")}\n`;
}

export function describeFailure(actual: unknown, expected: unknown, operator: string, message: unknown): string {
  const hasMessage = message !== undefined && message !== null;
  if (!hasMessage && actual instanceof Error && expected instanceof Error)
    [actual, expected] = [withoutStack(actual), withoutStack(expected)];
  if (DIFF_HEADINGS[operator]) return difference(actual, expected, operator, hasMessage ? String(message) : undefined);
  if (hasMessage) return String(message);
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") return sameness(actual, operator);
  const [left, right] = [actual, expected].map((value) => shorten(show(value), LONGEST_LOOSE_VALUE));
  if (operator === "deepEqual")
    return `Expected values to be loosely deep-equal:\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  if (operator !== "notDeepEqual") return `${left} ${operator} ${right}`;
  if (left === right) return `Expected "actual" not to be loosely deep-equal to:\n\n${left}`;
  return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
}
