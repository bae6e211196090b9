// What `Request` and `Response` share: headers, a body and the ways to read it.

import { Buffer } from "node:buffer";

import type { Body } from "./body";
import { collect } from "./chunks";
import { ENTRIES, FormData } from "./form-data";
import type { HeaderList } from "./header-list";
import { type Headers, headersOver } from "./headers";
import { formatMediaType, parseMediaType } from "./media-type";
import { decodeMultipart } from "./multipart";

export const STATE = Symbol("state");
const HEADERS = Symbol("headers");

export interface MessageState {
  headers: HeaderList;
  body: Body | null;
  /** That of the `fetch` which gave this response. */
  fetchSignal?: AbortSignal | null;
}

export class Message<State extends MessageState = MessageState> {
  declare [STATE]: State;
  declare [HEADERS]?: Headers;

  get headers(): Headers {
    return (this[HEADERS] ??= headersOver(this[STATE].headers));
  }

  get body(): ReadableStream<Uint8Array> | null {
    return this[STATE].body?.stream ?? null;
  }

  get bodyUsed(): boolean {
    return this[STATE].body?.isUsed ?? false;
  }

  async blob(): Promise<Blob> {
    const type = mediaTypeOf(this);
    return new Blob([await consume(this)], { type: type ? formatMediaType(type) : "" });
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await consume(this)).buffer;
  }

  async text(): Promise<string> {
    return decodeText(await consume(this));
  }

  async json(): Promise<unknown> {
    return JSON.parse(decodeText(await consume(this)));
  }

  async formData(): Promise<FormData> {
    const content = Buffer.from((await consume(this)).buffer);
    const type = mediaTypeOf(this);
    const form = new FormData();
    if (type?.essence === "multipart/form-data") {
      form[ENTRIES] = decodeMultipart(content, type.parameters.get("boundary"));
    } else if (type?.essence === "application/x-www-form-urlencoded") {
      form[ENTRIES] = [...new URLSearchParams(content.toString())];
    } else {
      throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
    }
    return form;
  }

  bytes(): Promise<Uint8Array> {
    return consume(this);
  }
}

/** Puts the members of `Message` on the class's own prototype, where packages look for them. */
export function mixInMessage(Class: { prototype: Message }): void {
  const members: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(Message.prototype);
  Reflect.deleteProperty(members, "constructor");
  Object.setPrototypeOf(Object.defineProperties(Class.prototype, members), Object.prototype);
}

const mediaTypeOf = (message: Message) => parseMediaType(message[STATE].headers.get("content-type"));

async function consume(message: Message): Promise<Uint8Array<ArrayBuffer>> {
  const { body, fetchSignal } = message[STATE];
  if (body?.isUnusable) throw new TypeError("Body is unusable: Body has already been read");
  if (fetchSignal?.aborted) throw new DOMException("The operation was aborted.", "AbortError");
  return body ? collect(body.take()) : new Uint8Array();
}

function decodeText(bytes: Uint8Array<ArrayBuffer>): string {
  const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return Buffer.from(bytes.buffer, hasByteOrderMark ? 3 : 0).toString();
}
