import { CUSTOM, type InspectOptions } from "../inspect/options";
import { defineInterface } from "../web/interfaces";
import { type Body, extractBody } from "./body";
import { HeaderList } from "./header-list";
import { fill } from "./headers";
import { Message, type MessageState, STATE, mixInMessage } from "./message";
import { DEFAULT_OPTIONS, type RequestOptions, mergeOptions } from "./request-options";
import { describe, parseUrl, pick, requireArguments, toDictionary } from "./webidl";

const SIGNAL = Symbol("signal");
const OPTION_NAMES = Object.keys(DEFAULT_OPTIONS) as (keyof RequestOptions)[];

export interface RequestInit extends Partial<Record<keyof RequestOptions, unknown>> {
  headers?: unknown;
  body?: unknown;
  signal?: AbortSignal | null;
  /** Node's own addition, an object of the package undici. */
  dispatcher?: object;
}

export interface RequestState extends MessageState {
  url: URL;
  options: RequestOptions;
  /** The one that the program gave. */
  signal: AbortSignal | null;
  dispatcher: object | undefined;
}

export class Request extends Message<RequestState> {
  declare [SIGNAL]?: AbortSignal;

  constructor(input: unknown, init: RequestInit = {}) {
    super();
    requireArguments("Request constructor", arguments.length, 1);
    this[STATE] = requestState(input, init);
  }

  get url(): string {
    return this[STATE].url.href;
  }

  get signal(): AbortSignal {
    return (this[SIGNAL] ??= follow(this[STATE].signal));
  }

  clone(): Request {
    const { body, headers } = this[STATE];
    if (body?.isUnusable) throw new TypeError("unusable");
    const clone = Object.create(Request.prototype) as Request;
    clone[STATE] = { ...this[STATE], headers: headers.copy(), body: body?.clone() ?? null };
    return clone;
  }

  [CUSTOM](_depth: number, options: InspectOptions): string {
    const { method, ...others } = this[STATE].options;
    const shown = pick(
      others,
      OPTION_NAMES.filter((name) => name !== "method" && name !== "duplex"),
    );
    return describe(
      "Request",
      { method, url: this.url, headers: this.headers, ...shown, signal: this.signal },
      options,
    );
  }
}

for (const name of OPTION_NAMES) {
  Object.defineProperty(Request.prototype, name, {
    configurable: true,
    get(this: Request) {
      return this[STATE].options[name];
    },
  });
}
mixInMessage(Request);
defineInterface(Request, "Request");

export function requestState(input: unknown, given: RequestInit | undefined): RequestState {
  const init = toDictionary("Request constructor", given);
  const base = input instanceof Request ? input[STATE] : undefined;
  const url = base?.url ?? checkUrl(`${input as string}`);
  const options = mergeOptions(base?.options ?? DEFAULT_OPTIONS, init);
  const signal = init.signal === undefined ? (base?.signal ?? null) : checkSignal(init.signal);
  const headers =
    init.headers === undefined ? (base?.headers.copy() ?? new HeaderList()) : fill(new HeaderList(), init.headers);
  const hasNewBody = init.body !== undefined && init.body !== null;
  if ((hasNewBody || base?.body) && (options.method === "GET" || options.method === "HEAD")) {
    throw new TypeError("Request with GET/HEAD method cannot have body.");
  }
  const body = hasNewBody ? newBody(init, options, headers) : inheritedBody(base?.body);
  return { url, options, signal, headers, body, dispatcher: init.dispatcher ?? base?.dispatcher };
}

function checkUrl(text: string): URL {
  const url = parseUrl(text);
  if (!url.username && !url.password) return url;
  throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${text}`);
}

function checkSignal(signal: AbortSignal | null): AbortSignal | null {
  if (signal === null || (typeof signal.aborted === "boolean" && typeof signal.addEventListener === "function"))
    return signal;
  throw new TypeError("Failed to construct 'Request': member signal is not of type AbortSignal.");
}

function newBody(init: RequestInit, options: RequestOptions, headers: HeaderList): Body {
  const [body, type] = extractBody(init.body);
  if (!body.parts && options.keepalive) throw new TypeError("keepalive");
  if (!body.parts && init.duplex === undefined)
    throw new TypeError("RequestInit: duplex option is required when sending a body.");
  if (type !== null) headers.setDefault("content-type", type);
  return body;
}

function inheritedBody(body: Body | null | undefined): Body | null {
  if (body?.isUnusable)
    throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
  return body?.move() ?? null;
}

function follow(signal: AbortSignal | null): AbortSignal {
  if (signal instanceof AbortSignal) return AbortSignal.any([signal]);
  const controller = new AbortController();
  const foreign = signal as AbortSignal | null;
  if (foreign?.aborted) controller.abort(foreign.reason);
  else foreign?.addEventListener("abort", () => controller.abort(foreign.reason), { once: true });
  return controller.signal;
}
