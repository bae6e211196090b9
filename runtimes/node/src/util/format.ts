// `util.format`, which `console.log` is built on.

import { BUILT_IN_CLASSES, ownConstructor } from "../inspect/names";
import { defaults } from "../inspect/options";
import { showNumber } from "../inspect/primitives";
import { inspect, type InspectOptions } from "./inspect";

/** Whether a class of the program, and not of the language, says how the value becomes a string. */
function hasOwnConversion(value: object): boolean {
  for (let holder: object | null = value; holder; holder = Object.getPrototypeOf(holder)) {
    const converts = (key: PropertyKey) => Object.hasOwn(holder, key) && typeof Reflect.get(value, key) === "function";
    if (converts("toString") || converts(Symbol.toPrimitive))
      return holder === value || !BUILT_IN_CLASSES.has(ownConstructor(holder)?.name ?? "");
  }
  return false;
}

function toJson(value: unknown): string {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && error.message.includes("circular")) return "[Circular]";
    throw error;
  }
}

function substitute(letter: string, value: unknown, options: InspectOptions | undefined): string {
  const number = (shown: number | bigint) => showNumber(shown, options?.numericSeparator ?? defaults.numericSeparator);
  switch (letter) {
    case "s":
      if (typeof value === "number" || typeof value === "bigint") return number(value);
      if (typeof value !== "object" || value === null || hasOwnConversion(value)) return String(value);
      return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
    case "j":
      return toJson(value);
    case "o":
      return inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case "O":
      return inspect(value, options);
    case "c":
      return "";
  }
  if (typeof value === "symbol") return "NaN";
  if (letter === "f") return number(parseFloat(value as string));
  return number(typeof value === "bigint" ? value : letter === "d" ? Number(value) : parseInt(value as string));
}

export function formatList(options: InspectOptions | undefined, args: unknown[]): string {
  const [first] = args;
  if (args.length === 1 && typeof first === "string") return first;
  let next = 0;
  const parts: string[] = [];
  if (typeof first === "string") {
    next = 1;
    const fill = (match: string, letter: string) =>
      letter === "%" ? "%" : next < args.length ? substitute(letter, args[next++], options) : match;
    parts.push(first.includes("%") ? first.replace(/%([sdifjoOc%])/g, fill) : first);
  }
  for (; next < args.length; next++) {
    const value = args[next];
    parts.push(typeof value === "string" ? value : inspect(value, options));
  }
  return parts.join(" ");
}

export const format = (...args: unknown[]) => formatList(undefined, args);
