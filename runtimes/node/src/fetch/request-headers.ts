// The headers that `fetch` puts on the wire, and those that it will not send.

import { originOf } from "../http/origin";
import type { RequestHead } from "../http/request-head";
import { type Field, NOT_IN_FIELD_VALUE } from "../http/syntax";
import type { Body } from "./body";
import { undiciError } from "./errors";
import type { HeaderList } from "./header-list";
import type { RequestState } from "./request";

const METHODS_WITH_PAYLOAD = ["POST", "PUT", "PATCH"];
const CONNECTION_HEADERS = ["transfer-encoding", "keep-alive", "upgrade"];
const CONDITIONS = ["if-modified-since", "if-none-match", "if-unmodified-since", "if-match", "if-range"];

export function wireHead(request: RequestState): Omit<RequestHead, "hasBody"> {
  const { url, options } = request;
  const headers = request.headers.copy();
  headers.delete("host");
  headers.setDefault("accept", "*/*");
  headers.setDefault("accept-language", "*");
  const referrer = referrerOf(request);
  if (referrer) headers.setDefault("referer", referrer);
  headers.set("sec-fetch-mode", options.mode);
  headers.setDefault("user-agent", "node");
  addCacheHeaders(headers, options.cache);
  if (headers.get("range") !== null) headers.append("accept-encoding", "identity");
  headers.setDefault("accept-encoding", url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate");
  setLength(headers, request.body, options.method);
  const target = url.pathname + url.search;
  return { origin: originOf(url), method: options.method, target, headers: checked(headers.asWritten()) };
}

function addCacheHeaders(headers: HeaderList, cache: string): void {
  const isConditional = cache === "default" && CONDITIONS.some((name) => headers.get(name) !== null);
  if (cache === "no-cache") headers.setDefault("cache-control", "max-age=0");
  if (cache !== "no-store" && cache !== "reload" && !isConditional) return;
  headers.setDefault("pragma", "no-cache");
  headers.setDefault("cache-control", "no-cache");
}

export function setLength(headers: HeaderList, body: Body | null, method: string): void {
  const declared = headers.get("content-length");
  if (declared !== null && !/^\d+$/.test(declared))
    throw undiciError("InvalidArgumentError", "invalid content-length header");
  const length = body ? body.length : 0;
  if (length === null) return;
  if (body && declared !== null && Number(declared) !== length) throw undiciError("RequestContentLengthMismatchError");
  headers.delete("content-length");
  if (length > 0 || METHODS_WITH_PAYLOAD.includes(method)) headers.set("content-length", String(length));
}

function checked(fields: Field[]): Field[] {
  for (const [name, value] of fields) {
    const key = name.toLowerCase();
    if (key === "expect") throw undiciError("NotSupportedError", "expect header not supported");
    if (CONNECTION_HEADERS.includes(key)) throw undiciError("InvalidArgumentError", `invalid ${key} header`);
    if (NOT_IN_FIELD_VALUE.test(value)) throw undiciError("InvalidArgumentError", `invalid ${name} header`);
  }
  return fields;
}

function referrerOf({ url, options }: RequestState): string | null {
  if (!options.referrer.startsWith("http")) return null;
  const from = new URL(options.referrer);
  const origin = `${from.origin}/`;
  const whole = from.origin + from.pathname + from.search;
  const isSameOrigin = from.origin === url.origin;
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  const isDowngrade = from.protocol === "https:" && url.protocol !== "https:" && !isLoopback;
  switch (options.referrerPolicy) {
    case "no-referrer":
      return null;
    case "unsafe-url":
      return whole;
    case "origin":
      return origin;
    case "same-origin":
      return isSameOrigin ? whole : null;
    case "origin-when-cross-origin":
      return isSameOrigin ? whole : origin;
    case "no-referrer-when-downgrade":
      return isDowngrade ? null : whole;
    case "strict-origin":
      return isDowngrade ? null : origin;
    default:
      if (isSameOrigin) return whole;
      return isDowngrade ? null : origin;
  }
}
