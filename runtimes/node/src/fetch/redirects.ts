import { Buffer } from "node:buffer";

import { Body } from "./body";
import type { RequestState } from "./request";

const PRIVATE_HEADERS = ["authorization", "proxy-authorization", "cookie"];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type", "content-length"];

/** The request that follows a redirect. Throws the cause of a failed `fetch`. */
export function redirected(request: RequestState, status: number, location: string): RequestState {
  const url = new URL(Buffer.from(location, "latin1").toString(), request.url);
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("URL scheme must be a HTTP(S) scheme");
  if (url.username || url.password) throw new Error('cross origin not allowed for request mode "cors"');
  const { body, options } = request;
  // Node's cause has no message either.
  if (status !== 303 && body && !body.parts) throw new Error();

  const next = { ...request, url, headers: request.headers.copy(), body: body?.parts ? new Body(body.parts) : null };
  if (url.origin !== request.url.origin) for (const name of PRIVATE_HEADERS) next.headers.delete(name);
  const becomesGet = status === 303 ? options.method !== "HEAD" : status < 303 && options.method === "POST";
  if (!becomesGet) return next;
  for (const name of BODY_HEADERS) next.headers.delete(name);
  return { ...next, body: null, options: { ...options, method: "GET" } };
}
