import { TOKEN } from "../http/syntax";
import { CUSTOM, type InspectOptions } from "../inspect/options";
import { defineInterface } from "../web/interfaces";
import { HeaderList } from "./header-list";
import { definePairIterable, describe, isObject, requireArguments, toByteString } from "./webidl";

export const LIST = Symbol("headers list");

const OUTER_WHITESPACE = /^[\t\n\r ]+|[\t\n\r ]+$/g;

export class Headers {
  [LIST] = new HeaderList();

  constructor(init: unknown = undefined) {
    if (init !== undefined) fill(this[LIST], init);
  }

  append(name: string, value: string): void {
    requireArguments("Headers.append", arguments.length, 2);
    append(this[LIST], name, value);
  }

  delete(name: string): void {
    requireArguments("Headers.delete", arguments.length, 1);
    const checked = checkName("delete", name);
    changeable(this[LIST]).delete(checked);
  }

  get(name: string): string | null {
    requireArguments("Headers.get", arguments.length, 1);
    return this[LIST].get(checkName("get", name));
  }

  has(name: string): boolean {
    requireArguments("Headers.has", arguments.length, 1);
    return this[LIST].get(checkName("has", name)) !== null;
  }

  set(name: string, value: string): void {
    requireArguments("Headers.set", arguments.length, 2);
    const field = [checkName("set", name), checkValue("set", value)] as const;
    changeable(this[LIST]).set(...field);
  }

  getSetCookie(): string[] {
    return this[LIST].cookies();
  }

  [CUSTOM](_depth: number, options: InspectOptions): string {
    return describe("Headers", Object.fromEntries(this[LIST].asWritten()), options);
  }
}

definePairIterable(Headers, "Headers", (headers) => headers[LIST].sorted());
defineInterface(Headers, "Headers");

export function headersOver(list: HeaderList): Headers {
  const headers = new Headers();
  headers[LIST] = list;
  return headers;
}

/** Appends whatever the constructor of `Headers` takes. */
export function fill(list: HeaderList, init: unknown): HeaderList {
  if (!isObject(init)) {
    throw new TypeError(
      "Headers constructor: Argument 1 could not be converted to one of: " +
        "sequence<sequence<ByteString>>, record<ByteString, ByteString>.",
    );
  }
  if (typeof (init as Iterable<unknown>)[Symbol.iterator] !== "function") {
    for (const [name, value] of Object.entries(init)) append(list, name, value);
    return list;
  }
  for (const item of init as Iterable<Iterable<unknown>>) {
    if (!isObject(item)) throw new TypeError(`Headers constructor: ${String(item)} is not a name/value pair.`);
    const pair = [...item];
    if (pair.length !== 2) {
      throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
    }
    append(list, pair[0], pair[1]);
  }
  return list;
}

function append(list: HeaderList, name: unknown, value: unknown): void {
  const checkedName = checkName("append", name);
  const checkedValue = checkValue("append", value);
  changeable(list).append(checkedName, checkedValue);
}

function changeable(list: HeaderList): HeaderList {
  if (list.isImmutable) throw new TypeError("immutable");
  return list;
}

function checkName(method: string, name: unknown): string {
  if (typeof name === "string" && TOKEN.test(name)) return name;
  const text = toByteString(name);
  if (TOKEN.test(text)) return text;
  throw new TypeError(`Headers.${method}: "${text}" is an invalid header name.`);
}

function checkValue(method: string, value: unknown): string {
  const text = toByteString(value).replace(OUTER_WHITESPACE, "");
  if (!/[\0\r\n]/.test(text)) return text;
  throw new TypeError(`Headers.${method}: "${text}" is an invalid header value.`);
}
