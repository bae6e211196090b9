import { NOT_IN_FIELD_VALUE } from "../http/syntax";
import { CUSTOM, type InspectOptions } from "../inspect/options";
import { defineInterface } from "../web/interfaces";
import { type Body, extractBody } from "./body";
import { HeaderList } from "./header-list";
import { fill } from "./headers";
import { Message, type MessageState, STATE, mixInMessage } from "./message";
import { describe, parseUrl, pick, requireArguments, toByteString, toDictionary } from "./webidl";

export const BODILESS_STATUSES = [101, 204, 205, 304];
export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

const INSPECTED = ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"] as const;

type ResponseType = "basic" | "cors" | "default" | "error";

export interface ResponseState extends MessageState {
  status: number;
  statusText: string;
  type: ResponseType;
  url: string;
  redirected: boolean;
}

export class Response extends Message<ResponseState> {
  constructor(body: unknown = null, init: ResponseInit = {}) {
    super();
    this[STATE] = stateOf(init, body === null ? undefined : extractBody(body));
  }

  static error(): Response {
    return sealedResponse({ ...stateOf({}), type: "error", status: 0 });
  }

  static json(data: unknown, init: ResponseInit = {}): Response {
    requireArguments("Response.json", arguments.length, 1);
    const text = JSON.stringify(data) as string | undefined;
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    return responseOver(stateOf(init, [extractBody(text)[0], "application/json"]));
  }

  static redirect(url: string | URL, status = 302): Response {
    requireArguments("Response.redirect", arguments.length, 1);
    const location = parseUrl(String(url)).href;
    if (!REDIRECT_STATUSES.includes(Number(status))) throw new RangeError(`Invalid status code ${status}`);
    return sealedResponse(stateOf({ status, headers: { location } }));
  }

  get type(): ResponseType {
    return this[STATE].type;
  }

  get url(): string {
    return this[STATE].url;
  }

  get redirected(): boolean {
    return this[STATE].redirected;
  }

  get status(): number {
    return this[STATE].status;
  }

  get ok(): boolean {
    return this[STATE].status >= 200 && this[STATE].status <= 299;
  }

  get statusText(): string {
    return this[STATE].statusText;
  }

  clone(): Response {
    const { body, headers } = this[STATE];
    if (body?.isUnusable) throw new TypeError("Response.clone: Body has already been consumed.");
    const state = { ...this[STATE], headers: headers.copy(), body: body?.clone() ?? null };
    return headers.isImmutable ? sealedResponse(state) : responseOver(state);
  }

  [CUSTOM](_depth: number, options: InspectOptions): string {
    return describe("Response", pick(this, INSPECTED), options);
  }
}

mixInMessage(Response);
defineInterface(Response, "Response");

/** A response whose headers cannot be changed. */
export function sealedResponse(state: ResponseState): Response {
  state.headers.isImmutable = true;
  return responseOver(state);
}

function responseOver(state: ResponseState): Response {
  const response = Object.create(Response.prototype) as Response;
  response[STATE] = state;
  return response;
}

function stateOf(init: ResponseInit, [body, type]: [Body | null, string | null] = [null, null]): ResponseState {
  const given = toDictionary("Response constructor", init);
  const status = given.status === undefined ? 200 : given.status & 0xffff;
  if (status < 200 || status > 599)
    throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  const statusText = given.statusText === undefined ? "" : toByteString(given.statusText);
  if (NOT_IN_FIELD_VALUE.test(statusText)) throw new TypeError("Invalid statusText");
  const headers = new HeaderList();
  if (given.headers !== undefined) fill(headers, given.headers);
  if (body && BODILESS_STATUSES.includes(status)) {
    throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  }
  if (type !== null) headers.setDefault("content-type", type);
  return { status, statusText, headers, body, type: "default", url: "", redirected: false };
}
