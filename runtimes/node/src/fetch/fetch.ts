import { isRefusal, refuseProxy } from "../http/failures";
import { reasonPhrase } from "../http/status";
import { Body } from "./body";
import { type Chunks, chunksOfParts, collect } from "./chunks";
import { decoded } from "./decoding";
import { GLOBAL_DISPATCHERS } from "./undici";
import { abortReason } from "./errors";
import { HeaderList } from "./header-list";
import { hasIntegrity } from "./integrity";
import { fetchLocally } from "./local-schemes";
import { redirected } from "./redirects";
import { type RequestInit, type RequestState, requestState } from "./request";
import { wireHead } from "./request-headers";
import { BODILESS_STATUSES, REDIRECT_STATUSES, type Response, type ResponseState, sealedResponse } from "./response";
import { transfer } from "./transfer";

const MAX_REDIRECTS = 20;
/** The Fetch Standard's ports of other protocols. */
const BAD_PORTS = new Set([
  ...[1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102],
  ...[103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465],
  ...[512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993],
  ...[995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668],
  ...[6669, 6679, 6697, 10080],
]);
/** Those of undici's dispatchers that send a request somewhere other than its URL. */
const DIVERTING_DISPATCHERS = ["ProxyAgent", "MockAgent"];

export async function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  const request = requestState(input, init);
  const { signal } = request;
  try {
    const response = await respond(request);
    if (signal?.aborted) throw abortReason(signal);
    return sealedResponse({ ...response, fetchSignal: signal });
  } catch (cause) {
    if (signal?.aborted) throw abortReason(signal);
    // Most tools report only the message, and the author needs the line to add.
    throw new TypeError(isRefusal(cause) ? `fetch failed: ${cause.message}` : "fetch failed", { cause });
  }
}

async function respond(first: RequestState): Promise<ResponseState> {
  if (!/^https?:$/.test(first.url.protocol)) {
    const url = withoutFragment(first.url);
    return {
      ...fetchLocally(url, first.options.method),
      status: 200,
      statusText: "OK",
      type: "basic",
      url,
      redirected: false,
    };
  }
  checkDispatcher(first.dispatcher ?? (Reflect.get(globalThis, GLOBAL_DISPATCHERS[0]) as object | undefined));
  let type: ResponseState["type"] = "basic";
  for (let request = first, redirects = 0; ; redirects++) {
    request.signal?.throwIfAborted?.();
    if (BAD_PORTS.has(Number(request.url.port))) throw new Error("bad port");
    const { status, fields, chunks } = await transfer(wireHead(request), request.body, request.signal);
    const headers = HeaderList.of(fields);
    const redirect = REDIRECT_STATUSES.includes(status) ? request.options.redirect : "manual";
    const location = headers.get("location");
    if (redirect === "manual" || (redirect === "follow" && location === null)) {
      const body = await bodyOf(request, status, headers, chunks);
      const url = withoutFragment(request.url);
      return { status, statusText: reasonPhrase(status), headers, body, type, url, redirected: redirects > 0 };
    }
    chunks.cancel();
    if (redirect === "error") throw new Error("unexpected redirect");
    if (redirects === MAX_REDIRECTS) throw new Error("redirect count exceeded");
    request = redirected(request, status, location as string);
    if (request.url.origin !== first.url.origin) type = "cors";
  }
}

async function bodyOf(request: RequestState, status: number, headers: HeaderList, raw: Chunks): Promise<Body | null> {
  const { method, integrity } = request.options;
  if (method === "HEAD" || BODILESS_STATUSES.includes(status)) {
    raw.cancel();
    return null;
  }
  const chunks = decoded(raw, headers.get("content-encoding"));
  if (!integrity) return new Body(withBodyErrors(chunks, request.signal));
  const content = await collect(chunks);
  if (!hasIntegrity(content, integrity)) throw new Error("integrity mismatch");
  return new Body(withBodyErrors(chunksOfParts([content]), request.signal));
}

function withBodyErrors(chunks: Chunks, signal: AbortSignal | null): Chunks {
  return {
    async read() {
      if (signal?.aborted) throw abortReason(signal);
      try {
        return await chunks.read();
      } catch (cause) {
        throw signal?.aborted ? abortReason(signal) : new TypeError("terminated", { cause });
      }
    },
    cancel: (reason) => chunks.cancel(reason),
  };
}

/** Any other dispatcher only tunes connections, which are the host's. */
function checkDispatcher(dispatcher: object | undefined): void {
  const name = dispatcher?.constructor?.name ?? "";
  if (DIVERTING_DISPATCHERS.includes(name)) throw refuseProxy(`undici's ${name}`);
}

function withoutFragment({ href }: URL): string {
  const mark = href.indexOf("#");
  return mark < 0 ? href : href.slice(0, mark);
}
