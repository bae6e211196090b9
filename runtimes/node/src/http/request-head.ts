// Turns a request's head into the host's handle.

import { http } from "../native/http";
import { Failure, aborted, refuseRequest } from "./failures";
import { type Origin, authorityOf } from "./origin";
import type { Field } from "./syntax";

/** Together these keep within what the host holds for a request. */
const MAX_HEADER_BYTES = 64 << 10;
const MAX_HEADERS = 500;
/** These steer the connection, which is the host's. */
const CONNECTION_HEADERS = new Set([
  ...["connection", "host", "http2-settings", "keep-alive", "proxy-authenticate"],
  ...["proxy-authorization", "proxy-connection", "transfer-encoding", "upgrade"],
]);
const UNSENDABLE_IN_TARGET = /[^!-~]|["#<>]|`(?<!\?.*)/g;

export interface RequestHead {
  origin: Origin;
  method: string;
  /** The path and the query. */
  target: string;
  headers: Field[];
  hasBody: boolean;
}

/** The host sends the body of these only if it has a Content-Length. */
export const needsLength = ({ method, headers }: Pick<RequestHead, "method" | "headers">): boolean =>
  (method === "GET" || method === "HEAD") && !headers.some(([name]) => name.toLowerCase() === "content-length");

export function newRequest({ origin, method, target, headers }: RequestHead): number | Failure {
  const fields = headers.filter(([name]) => !CONNECTION_HEADERS.has(name.toLowerCase())).flat();
  const count = fields.length / 2;
  const bytes = fields.reduce((sum, text) => sum + text.length, 0);
  if (count > MAX_HEADERS || bytes > MAX_HEADER_BYTES) {
    const limit = `more than ${MAX_HEADERS} headers or ${MAX_HEADER_BYTES >> 10} KiB of them`;
    return new Failure(refuseRequest(`a request with ${limit}`, "send the data in its body"));
  }
  const escape = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const authority = authorityOf(origin);
  const isPrintable = !/[^!-~]|[@/]/.test(authority);
  const request = isPrintable
    ? http.newRequest(method, origin.isTls, authority, target.replace(UNSENDABLE_IN_TARGET, escape), fields)
    : null;
  return request ?? aborted("the request's URL or one of its headers is not valid", origin, "EINVAL");
}
