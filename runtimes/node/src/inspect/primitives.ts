// How `inspect` writes strings, numbers and keys.

import type { Context } from "./options";

const SHORTEST_SPLIT_STRING = 17;
const ESCAPES: Record<string, string> = {
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\f": "\\f",
  "\r": "\\r",
  "\\": "\\\\",
};
const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\\]/gu;
const PLAIN_TEXT = /^[ -&(-[\]-~]*$/;
const IDENTIFIER = /^[a-zA-Z_][a-zA-Z_0-9]*$/;

export const counted = (count: number, noun: string) => `${count} ${noun}${count > 1 ? "s" : ""}`;

function escape(text: string): string {
  return text.replace(NEEDS_ESCAPE, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`);
  });
}

/** Takes the first kind of quote that the text lacks. */
function quote(text: string): string {
  if (PLAIN_TEXT.test(text)) return `'${text}'`;
  const body = escape(text);
  if (!text.includes("'")) return `'${body}'`;
  if (!text.includes('"')) return `"${body}"`;
  if (!text.includes("`") && !text.includes("${")) return `\`${body}\``;
  return `'${body.replaceAll("'", "\\'")}'`;
}

export function showNumber(value: number | bigint, withSeparators: boolean): string {
  const text = typeof value === "bigint" ? `${value}n` : Object.is(value, -0) && !withSeparators ? "-0" : `${value}`;
  if (!withSeparators || text.includes("e")) return text;
  const [whole, fraction] = text.split(".") as [string, string?];
  return whole.replace(/\d(?=(?:\d{3})+n?$)/g, "$&_") + (fraction ? `.${fraction.replace(/\d{3}(?!$)/g, "$&_")}` : "");
}

function showString(context: Context, whole: string): string {
  const { maxStringLength, indent, stylize } = context;
  const omitted = whole.length - maxStringLength;
  const text = omitted > 0 ? whole.slice(0, maxStringLength) : whole;
  const isLong = text.length >= SHORTEST_SPLIT_STRING && text.length > context.breakLength - indent - 4;
  const lines = isLong && context.compact !== true ? text.match(/[^\n]*\n|[^\n]+/g)! : [text];
  const shown = lines.map((line) => stylize(quote(line), "string")).join(` +\n${" ".repeat(indent + 2)}`);
  return omitted > 0 ? `${shown}... ${counted(omitted, "more character")}` : shown;
}

export function showPrimitive(context: Context, value: unknown): string {
  if (typeof value === "string") return showString(context, value);
  const isNumeric = typeof value === "number" || typeof value === "bigint";
  return context.stylize(
    isNumeric ? showNumber(value, context.numericSeparator) : String(value),
    value === null ? "null" : typeof value,
  );
}

export function showKey({ stylize }: Context, key: string | symbol, isEnumerable: boolean): string {
  if (typeof key === "symbol") return `[${stylize(escape(key.toString()), "symbol")}]`;
  if (key === "__proto__") return "['__proto__']";
  if (!isEnumerable) return `[${escape(key)}]`;
  return IDENTIFIER.test(key) ? stylize(key, "name") : stylize(quote(key), "string");
}
