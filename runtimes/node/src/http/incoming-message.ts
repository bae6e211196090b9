import { Readable } from "node:stream";

import { nextTick } from "../loop";
import type { ClientRequest } from "./client-request";
import type { Socket } from "./socket";
import type { Field } from "./syntax";

/** Of several of these, Node keeps the first. */
const SINGLE_HEADERS = new Set([
  ...["age", "authorization", "content-length", "content-type", "etag", "expires", "from", "host"],
  ...["if-modified-since", "if-unmodified-since", "last-modified", "location", "max-forwards"],
  ...["proxy-authorization", "referer", "retry-after", "server", "user-agent"],
]);

/** The request that receives the message sets this, to be told when more is wanted. */
export const ON_READ = Symbol("onRead");

export class IncomingMessage extends Readable {
  httpVersionMajor: number | null = null;
  httpVersionMinor: number | null = null;
  httpVersion: string | null = null;
  complete = false;
  headers: Record<string, string | string[]> = {};
  rawHeaders: string[] = [];
  trailers = {};
  trailersDistinct = {};
  rawTrailers: string[] = [];
  aborted = false;
  upgrade: boolean | null = null;
  url = "";
  method: string | null = null;
  statusCode: number | null = null;
  statusMessage: string | null = null;
  client: Socket | undefined;
  declare req?: ClientRequest;
  declare [ON_READ]?: () => void;

  constructor(public socket?: Socket) {
    super();
    this.client = socket;
  }

  get connection(): Socket | undefined {
    return this.socket;
  }

  set connection(socket: Socket | undefined) {
    this.socket = socket;
  }

  get headersDistinct(): Record<string, string[]> {
    const headers = Object.create(null) as Record<string, string[]>;
    for (let index = 0; index < this.rawHeaders.length; index += 2) {
      const [name, value] = this.rawHeaders.slice(index, index + 2) as Field;
      (headers[name.toLowerCase()] ??= []).push(value);
    }
    return headers;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (callback) this.on("timeout", callback);
    this.socket?.setTimeout(milliseconds);
    return this;
  }

  override _read(): void {
    this[ON_READ]?.();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
      this.socket?.destroy(error ?? undefined);
    }
    nextTick(() => done(this.listenerCount("error") > 0 ? error : null));
  }
}

/** The host gives names in lower case. Most servers write them as `rawHeaders` then does. */
export function setFields(message: IncomingMessage, fields: Field[], joinsDuplicates: boolean): void {
  const { headers, rawHeaders } = message;
  for (const [name, value] of fields) {
    rawHeaders.push(
      name.replace(/(?:^|-)[a-z]/g, (start) => start.toUpperCase()),
      value,
    );
    const old = Object.hasOwn(headers, name) ? headers[name] : undefined;
    if (name === "set-cookie") headers[name] = [...(old ?? []), value];
    else if (old === undefined) headers[name] = value;
    else if (joinsDuplicates || !SINGLE_HEADERS.has(name))
      headers[name] = [old, value].join(name === "cookie" ? "; " : ", ");
  }
}
