// V8's words for the engine's errors, since tools pass `error.message` on. A message is changed only as far
// as it can be known: V8 often shows a value that the engine does not report.

import { unitNamed } from "../loader/image";
import { type Site, position } from "../loader/shared/format.js";
import type { Frame } from "./call-site";
import { notesFor, unwrapped } from "./origins";

/** By the built-in function that throws, and its message. */
const OF_BUILT_INS = new Map(
  Object.entries({
    "toISOString Date value is NaN": "Invalid time value",
    "toFixed invalid number of digits": "toFixed() digits argument must be between 0 and 100",
    "toExponential invalid number of digits": "toExponential() argument must be between 0 and 100",
    "toPrecision invalid number of digits": "toPrecision() argument must be between 1 and 100",
    "reduce empty array": "Reduce of empty array with no initial value",
    "reduceRight empty array": "Reduce of empty array with no initial value",
    "repeat invalid repeat count": "Invalid count value",
    "stringify BigInt are forbidden in JSON.stringify": "Do not know how to serialize a BigInt",
    "stringify circular reference": "Converting circular structure to JSON",
    "replaceAll regexp must have the 'g' flag": "String.prototype.replaceAll called with a non-global RegExp argument",
    "matchAll regexp must have the 'g' flag": "String.prototype.matchAll called with a non-global RegExp argument",
    "normalize bad normalization form": "The normalization form should be one of NFC, NFD, NFKC, NFKD.",
    "set invalid value used as WeakMap key": "Invalid value used as weak map key",
    "add invalid value used as WeakSet key": "Invalid value used in weak set",
  }),
);

const EXACT = new Map(
  Object.entries({
    "invalid array length": "Invalid array length",
    "string too long": "Invalid string length",
    toPrimitive: "Cannot convert object to primitive value",
    "cannot convert symbol to string": "Cannot convert a Symbol value to a string",
    "cannot convert symbol to number": "Cannot convert a Symbol value to a number",
    "bigint argument with unary +": "Cannot convert a BigInt value to a number",
    "BigInt division by zero": "Division by zero",
    "this is not initialized":
      "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
  }),
);

const PATTERNS: [RegExp, string][] = [
  [
    /^cannot read property 'Symbol\.iterator' of undefined$/,
    "undefined is not iterable (cannot read property Symbol(Symbol.iterator))",
  ],
  [
    /^cannot read property 'Symbol\.iterator' of null$/,
    "object null is not iterable (cannot read property Symbol(Symbol.iterator))",
  ],
  [/^cannot read property '(.*)' of (undefined|null)$/s, "Cannot read properties of $2 (reading '$1')"],
  [/^cannot set property '(.*)' of (undefined|null)$/s, "Cannot set properties of $2 (setting '$1')"],
  [
    /^private class field '(#.*)' does not exist$/,
    "Cannot read private member $1 from an object whose class did not declare it",
  ],
  [
    /^Could not find export '(.*)' in module '(.*)'$/,
    "The requested module '$2' does not provide an export named '$1'",
  ],
];
const MAY_MATCH = /^(cannot [rs]e|private class|Could not find export)/;
const NOT_ITERABLE = /^(value is not iterable|cannot read property 'Symbol\.iterator' of (undefined|null))$/;

export function reword(error: Error, frames: Frame[]): string {
  const { message } = error;
  const top = frames[0];
  // A program's own error has its own words. The engine makes no plain Error, and none of a subclass.
  if (!top || !ENGINE_KINDS.has(Object.getPrototypeOf(error))) return message;
  const found = top.isNative() ? ofBuiltIn(error, top.getFunctionName() ?? "") : ofCode(error, top);
  if (found) return found;
  const [pattern, words] = (MAY_MATCH.test(message) && PATTERNS.find(([pattern]) => pattern.test(message))) || [];
  return pattern ? message.replace(pattern, words!) : (EXACT.get(message) ?? message);
}

const ENGINE_KINDS = new Set(
  [TypeError, RangeError, ReferenceError, SyntaxError, URIError].map((kind) => kind.prototype),
);

function ofBuiltIn(error: Error, name: string): string | undefined {
  const { message } = error;
  if (error instanceof URIError) return "URI malformed";
  if (message === "must be called with new") return `Constructor ${name} requires 'new'`;
  if (message === "out of bound" && /^[gs]et\w+\d$/.test(name)) return "Offset is outside the bounds of the DataView";
  if (name === "RegExp" && error instanceof SyntaxError) return `Invalid regular expression: ${message}`;
  return OF_BUILT_INS.get(`${name} ${message}`);
}

function ofCode(error: Error, frame: Frame): string | undefined {
  const { message } = error;
  if (error instanceof ReferenceError) {
    const name = /^(?!this )(\S+) is not initialized$/.exec(message)?.[1];
    return name && `Cannot access '${name}' before initialization`;
  }
  switch (message) {
    case "class constructors must be invoked with 'new'":
      return `Class constructor ${frame.getFunctionName() ?? ""} cannot be invoked without 'new'`;
    case "cannot convert BigInt to number":
      return "Cannot mix BigInt and other types, use explicit conversions";
    case "not a function":
      return blame(frame, { call: "a function", new: "a constructor" });
    case "Cannot convert undefined or null to object":
      return blamePattern(frame);
    case "not a constructor":
      return blame(frame, { new: "a constructor" });
    default:
      return NOT_ITERABLE.test(message) ? blame(frame, { iterate: "iterable" }) : undefined;
  }
}

function sitesAt(frame: Frame): Site[] {
  const [name, line] = [frame.getFileName() ?? "", frame.getLineNumber()];
  const unit = unitNamed(name);
  if (!unit?.notes) return [];
  const at = position(line, unwrapped(name, line, frame.getColumnNumber()));
  return notesFor(unit).sites?.filter(([, from, to]) => from <= at && at < to) ?? [];
}

/** In `f(g(x))` the engine's position is the same for both calls, so both are named. */
function blame(frame: Frame, lacks: Partial<Record<Site[0], string>>): string {
  const sites = sitesAt(frame).filter(([kind]) => lacks[kind]);
  return sites.map(([kind, , , text]) => `${text} is not ${lacks[kind]}`).join(", or ");
}

function blamePattern(frame: Frame): string | undefined {
  const sites = sitesAt(frame).filter(([kind]) => kind === "destructure");
  const subject = sites.length === 1 ? sites[0]![3] : undefined;
  return subject && `Cannot destructure ${subject} as it is undefined or null.`;
}
