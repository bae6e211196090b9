import Stream from "node:stream";

import { codedError, invalidArgType, validateString } from "../errors";
import { type Field, NOT_IN_FIELD_VALUE, TOKEN } from "./syntax";

export type HeaderValue = string | number | readonly string[];

export function validateHeaderName(name: unknown, label = "Header name"): asserts name is string {
  if (typeof name === "string" && TOKEN.test(name)) return;
  throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${String(name)}"]`);
}

export function validateHeaderValue(name: string, value: unknown): asserts value is HeaderValue {
  if (value === undefined) {
    throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  }
  if (NOT_IN_FIELD_VALUE.test(value as string)) {
    throw codedError(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
  }
}

export const headersAreSent = (verb: string): Error =>
  codedError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);

/** The half of an outgoing message that holds its headers. */
export class OutgoingHeaders extends Stream {
  /** The head as text, once it is fixed. */
  _header: string | null = null;
  /** By lower-case name. */
  readonly #headers = new Map<string, [name: string, value: HeaderValue]>();

  get headersSent(): boolean {
    return this._header !== null;
  }

  setHeader(name: string, value: HeaderValue): this {
    if (this.headersSent) throw headersAreSent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  setHeaders(headers: Headers | Map<string, HeaderValue>): this {
    if (this.headersSent) throw headersAreSent("set");
    if (typeof headers?.keys !== "function" || typeof headers.get !== "function") {
      throw invalidArgType("headers", ["Headers", "Map"], headers);
    }
    for (const name of headers.keys()) {
      const isCookies = name === "set-cookie" && "getSetCookie" in headers;
      this.setHeader(name, isCookies ? headers.getSetCookie() : (headers.get(name) as HeaderValue));
    }
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    if (this.headersSent) throw headersAreSent("append");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    const old = this.#headers.get(name.toLowerCase());
    if (!old) return this.setHeader(name, value);
    old[1] = [old[1], value].flat() as string[];
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    validateString(name, "name");
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  hasHeader(name: string): boolean {
    return this.getHeader(name) !== undefined;
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames(): string[] {
    return [...this.#headers.values()].map(([name]) => name);
  }

  getHeaders(): Record<string, HeaderValue> {
    const headers = Object.create(null) as Record<string, HeaderValue>;
    for (const [key, [, value]] of this.#headers) headers[key] = value;
    return headers;
  }

  removeHeader(name: string): void {
    validateString(name, "name");
    if (this.headersSent) throw headersAreSent("remove");
    this.#headers.delete(name.toLowerCase());
  }

  protected fields(): Field[] {
    const fields: Field[] = [];
    for (const [key, [name, value]] of this.#headers) {
      const values = Array.isArray(value) && key === "cookie" ? [value.join("; ")] : [value].flat();
      for (const one of values) fields.push([name, String(one).replace(/^[\t ]+|[\t ]+$/g, "")]);
    }
    return fields;
  }
}
