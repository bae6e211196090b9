// V8's format for values, version 15, with Node's additions for typed arrays.

import { Buffer } from "node:buffer";

export const HEADER = [0xff, 15];
export const REGEXP_FLAGS = "gimyus dv";

/** A view is written with its index here. */
// prettier-ignore
export const VIEWS = [
  Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array,
  Float64Array, DataView, Buffer, BigInt64Array, BigUint64Array,
];

export const ERRORS = { E: EvalError, R: RangeError, F: ReferenceError, S: SyntaxError, T: TypeError, U: URIError };

// prettier-ignore
export const TAG = {
  padding: "\0", undefined: "_", null: "0", true: "T", false: "F", hole: "-",
  int32: "I", uint32: "U", double: "N", bigint: "Z", latin1: '"', utf16: "c", utf8: "S", reference: "^",
  object: "o", objectEnd: "{", array: "A", arrayEnd: "$", sparse: "a", sparseEnd: "@",
  map: ";", mapEnd: ":", set: "'", setEnd: ",", date: "D", regexp: "R", buffer: "B", view: "\\",
  boxedTrue: "y", boxedFalse: "x", boxedNumber: "n", boxedBigint: "z", boxedString: "s",
  error: "r", message: "m", stack: "s", cause: "c", errorEnd: ".",
} as const;
