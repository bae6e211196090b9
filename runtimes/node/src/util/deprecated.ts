// What Node 22's `util` still has for old packages.

import { format } from "./format";
import { isDate, isRegExp } from "./types";

const isOfType = (type: string) => (value: unknown) => typeof value === type;
const isObject = (value: unknown) => value !== null && typeof value === "object";

export const deprecated = {
  _extend: (target: Record<string, unknown>, source: unknown) =>
    isObject(source) ? Object.assign(target, source) : target,
  isArray: Array.isArray,
  isBoolean: isOfType("boolean"),
  isBuffer: (value: unknown) => Buffer.isBuffer(value),
  isNull: (value: unknown) => value === null,
  isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  isNumber: isOfType("number"),
  isString: isOfType("string"),
  isSymbol: isOfType("symbol"),
  isUndefined: isOfType("undefined"),
  isRegExp,
  isObject,
  isDate,
  isError: (value: unknown) => value instanceof Error || Object.prototype.toString.call(value) === "[object Error]",
  isFunction: isOfType("function"),
  isPrimitive: (value: unknown) => Object(value) !== value,
  log(...args: unknown[]) {
    const [, month, day, , time] = new Date().toString().split(" ");
    console.log("%s - %s", `${Number(day)} ${month} ${time}`, format(...args));
  },
};
