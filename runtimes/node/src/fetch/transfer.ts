// One request of a `fetch`, without its redirects: an exchange, in promises.

import { Exchange, type ResponseHead } from "../http/exchange";
import { Failure } from "../http/failures";
import type { RequestHead } from "../http/request-head";
import type { Body } from "./body";
import type { Chunks } from "./chunks";
import { causeOf, undiciError } from "./errors";

/** Gives the connection back when the program has let go of a body that it did not read. */
const abandoned = new FinalizationRegistry<number>((id) => unfinished.get(id)?.close());
/** The registry holds only numbers: the engine never frees an exchange that it held for a target in a cycle. */
const unfinished = new Map<number, Exchange>();
let lastId = 0;

export async function transfer(
  request: Omit<RequestHead, "hasBody">,
  body: Body | null,
  signal: AbortSignal | null,
): Promise<ResponseHead & { chunks: Chunks }> {
  const hasBody = body !== null && body.length !== 0;
  const exchange = new Exchange({ ...request, hasBody });
  if (signal) abortWith(signal, exchange);
  const declared = request.headers.find(([name]) => name.toLowerCase() === "content-length");
  const content = body?.take({ takesText: true });
  if (content && hasBody) void upload(content, exchange, declared ? Number(declared[1]) : null);
  const head = await new Promise<ResponseHead | Failure>((resolve) => exchange.start(resolve));
  if (head instanceof Failure) throw causeOf(head);
  return { ...head, chunks: download(exchange) };
}

function abortWith(signal: AbortSignal, exchange: Exchange): void {
  const abort = () => exchange.close(new Failure(signal.reason));
  signal.addEventListener("abort", abort);
  exchange.whenReleased(() => signal.removeEventListener("abort", abort));
}

async function upload(content: Chunks, exchange: Exchange, declared: number | null): Promise<void> {
  let isOver = false;
  exchange.whenReleased((failure) => {
    isOver = true;
    content.cancel(failure?.error);
  });
  try {
    let sent = 0;
    for (let chunk; !isOver && (chunk = await content.read());) {
      sent += chunk.length;
      if (declared !== null && sent > declared) break;
      await new Promise<void>((resolve) => exchange.write(chunk, resolve));
    }
    if (isOver) return;
    if (declared !== null && sent !== declared) throw undiciError("RequestContentLengthMismatchError");
    exchange.write(null);
  } catch (error) {
    exchange.close(new Failure(error));
  }
}

function download(exchange: Exchange): Chunks {
  const chunks: Chunks = {
    async read() {
      const outcome = await new Promise<Uint8Array | null | Failure>((resolve) => exchange.read(resolve));
      if (outcome instanceof Failure) throw causeOf(outcome);
      return outcome;
    },
    cancel: () => exchange.close(),
  };
  const id = ++lastId;
  unfinished.set(id, exchange);
  exchange.whenReleased(() => unfinished.delete(id));
  abandoned.register(chunks, id);
  return chunks;
}
