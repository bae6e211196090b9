// The text that stands for a function, an error or a boxed primitive, before any properties.

import * as types from "../util/types";
import { type Identity, title } from "./names";
import { type Context, plain } from "./options";
import { showPrimitive } from "./primitives";

const FIRST_FRAME = "\n    at";
const FEWEST_SHARED_FRAMES = 4;
const CLASS_SOURCE = /^class(?:\s[^(]|\s*[{/])/;
const BOXES = [
  [types.isNumberObject, Number],
  [types.isStringObject, String],
  [types.isBooleanObject, Boolean],
  [types.isBigIntObject, BigInt],
  [types.isSymbolObject, Symbol],
] as const;

export const isError = (value: unknown): value is Error => types.isNativeError(value) || value instanceof Error;

const extraTag = ({ className, tag }: Identity) => (tag && tag !== className ? ` [${tag}]` : "");

export function functionHead(value: { name: unknown }, identity: Identity): string {
  const { className } = identity;
  if (CLASS_SOURCE.test(Function.prototype.toString.call(value))) {
    const name = (Object.hasOwn(value, "name") && value.name) || "(anonymous)";
    const parent = className === null ? "[null prototype]" : Object.getPrototypeOf(value).name;
    const kind = className && className !== "Function" ? ` [${className}]` : "";
    return `[class ${name}${kind}${extraTag(identity)}${parent ? ` extends ${parent}` : ""}]`;
  }
  const kind = `${types.isAsyncFunction(value) ? "Async" : ""}${types.isGeneratorFunction(value) ? "Generator" : ""}Function`;
  const name = value.name === "" ? " (anonymous)" : `: ${String(value.name)}`;
  return `[${kind}${className === null ? " (null prototype)" : ""}${name}]${className && className !== kind ? ` ${className}` : ""}${extraTag(identity)}`;
}

export function unbox(value: object): unknown {
  return (BOXES.find(([test]) => test(value))![1].prototype.valueOf as () => unknown).call(value);
}

export function boxHead(context: Context, value: object, identity: Identity): string {
  const { name } = BOXES.find(([test]) => test(value))![1];
  const subclass = identity.className === name ? "" : ` (${identity.className ?? "null prototype"})`;
  return `[${name}${subclass}: ${showPrimitive(Object.create(context, { stylize: { value: plain } }), unbox(value))}]${extraTag(identity)}`;
}

/** A getter of an error may throw, and showing the error should not. */
function peek(error: object, key: string): unknown {
  try {
    return Reflect.get(error, key);
  } catch {
    return undefined;
  }
}

function stackOf(error: Error): string {
  const stack = peek(error, "stack");
  return stack && typeof stack === "string" ? stack : Error.prototype.toString.call(error);
}

/** A subclass that sets no `name` is still shown under its own. */
function withClassName(stack: string, name: string, identity: Identity): string {
  const isOrdinary = name.endsWith("Error") && stack.startsWith(name) && ":\n".includes(stack.charAt(name.length));
  if (!isOrdinary) return stack;
  const shown = title(identity, name);
  return (shown.includes(name) ? shown : `${shown} [${name}]`) + stack.slice(name.length);
}

function withoutFramesOfCause(context: Context, frames: string[], cause: unknown): string[] {
  if (!isError(cause)) return frames;
  const causeFrames = stackOf(cause).split("\n").slice(1);
  for (let first = 0; first + FEWEST_SHARED_FRAMES <= frames.length; first++) {
    const match = causeFrames.indexOf(frames[first]!);
    let count = 0;
    while (match >= 0 && first + count < frames.length && frames[first + count] === causeFrames[match + count]) count++;
    if (count < FEWEST_SHARED_FRAMES) continue;
    return frames.toSpliced(
      first + 1,
      count - 2,
      context.stylize(`    ... ${count - 2} lines matching cause stack trace ...`, "undefined"),
    );
  }
  return frames;
}

export function errorHead(context: Context, error: Error, identity: Identity): string {
  let text = withClassName(stackOf(error), String(peek(error, "name") ?? "Error"), identity);
  const message = peek(error, "message");
  const messageAt = typeof message === "string" ? text.indexOf(message) : -1;
  const framesAt = text.indexOf(FIRST_FRAME, messageAt > 0 ? messageAt + (message as string).length : 0);
  if (framesAt < 0) text = `[${text}]`;
  else
    text = [
      text.slice(0, framesAt),
      ...withoutFramesOfCause(context, text.slice(framesAt + 1).split("\n"), peek(error, "cause")),
    ].join("\n");
  return text.replaceAll("\n", `\n${" ".repeat(context.indent)}`);
}

/** Leaves out what the stack says already, and adds the causes. */
export function errorKeys(context: Context, error: Error, keys: (string | symbol)[]): (string | symbol)[] {
  const isInStack = (key: string | symbol) => {
    if (key !== "name" && key !== "message") return key === "stack";
    const value = peek(error, key);
    return typeof value !== "string" || stackOf(error).includes(value);
  };
  const shown = new Set(context.showHidden ? keys : keys.filter((key) => !isInStack(key)));
  if (Object.hasOwn(error, "cause")) shown.add("cause");
  if (Object.hasOwn(error, "errors") && Array.isArray(peek(error, "errors"))) shown.add("errors");
  return [...shown];
}
