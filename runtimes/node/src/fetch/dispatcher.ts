// Carries the requests of the package undici, whose own dispatchers need sockets and WebAssembly.

import { Buffer } from "node:buffer";
import { type ParsedUrlQueryInput, stringify } from "node:querystring";

import { refuseUpgrade } from "../http/failures";
import { originOf } from "../http/origin";
import { reasonPhrase } from "../http/status";
import type { Field } from "../http/syntax";
import { extractBody } from "./body";
import { isBlob, isFormData } from "./form-data";
import { HeaderList } from "./header-list";
import { fill } from "./headers";
import { setLength } from "./request-headers";
import { transfer } from "./transfer";
import { isObject } from "./webidl";

interface Options {
  origin: string | URL;
  path: string;
  method: string;
  query?: ParsedUrlQueryInput;
  headers?: object | null;
  body?: unknown;
  upgrade?: string | null;
}

interface Handler {
  onRequestStart(controller: Controller, context: object): void;
  onResponseStart(controller: Controller, status: number, headers: object, statusText: string): void;
  onResponseData(controller: Controller, chunk: Buffer): void;
  onResponseEnd(controller: Controller, trailers: object): void;
  onResponseError(controller: Controller, error: unknown): void;
}

/** Before undici 8. False asks for a pause. */
interface OlderHandler {
  onConnect(abort: (reason: unknown) => void): void;
  onHeaders(status: number, rawHeaders: Buffer[], resume: () => void, statusText: string): boolean;
  onData(chunk: Buffer): boolean;
  onComplete(trailers: Buffer[]): void;
  onError(error: unknown): void;
}

class Controller extends AbortController {
  rawHeaders: Buffer[] = [];
  pausing: PromiseWithResolvers<void> | null = null;

  get aborted(): boolean {
    return this.signal.aborted;
  }

  get reason(): unknown {
    return this.signal.reason;
  }

  get paused(): boolean {
    return this.pausing !== null;
  }

  pause(): void {
    this.pausing ??= Promise.withResolvers();
  }

  resume(): void {
    this.pausing?.resolve();
    this.pausing = null;
  }

  override abort(reason?: unknown): void {
    super.abort(reason);
    this.resume();
  }
}

export function dispatch(options: Options, given: Handler | OlderHandler): true {
  const handler = "onRequestStart" in given ? given : adapted(given);
  const controller = new Controller();
  run(options, handler, controller).catch((error: unknown) => {
    controller.abort(error);
    handler.onResponseError(controller, controller.reason);
  });
  return true;
}

async function run(options: Options, handler: Handler, controller: Controller): Promise<void> {
  // Its callers make their streams only after `dispatch` has returned.
  await Promise.resolve();
  handler.onRequestStart(controller, {});
  controller.signal.throwIfAborted();
  const { status, fields, chunks } = await send(options, controller.signal);
  controller.rawHeaders = fields.flat().map((text) => Buffer.from(text, "latin1"));
  handler.onResponseStart(controller, status, grouped(fields), reasonPhrase(status));
  for (;;) {
    await controller.pausing?.promise;
    const chunk = await chunks.read();
    controller.signal.throwIfAborted();
    if (!chunk) return handler.onResponseEnd(controller, {});
    handler.onResponseData(controller, Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
  }
}

function send({ origin, path, method, query, upgrade, ...given }: Options, signal: AbortSignal) {
  if (upgrade) throw refuseUpgrade();
  const headers = fill(new HeaderList(), fieldsOf(given.headers ?? {}));
  const [body, type] = given.body === null || given.body === undefined ? [null] : extractBody(given.body);
  const hasOwnType = isObject(given.body) && (isBlob(given.body) || isFormData(given.body));
  if (type && hasOwnType) headers.setDefault("content-type", type);
  setLength(headers, body, method);
  const search = stringify(query);
  const target = search ? `${path}?${search}` : path;
  return transfer({ origin: originOf(new URL(origin)), method, target, headers: headers.asWritten() }, body, signal);
}

/** An array alternates names and values, and a value may be several. */
function fieldsOf(headers: object): unknown[][] {
  let pairs: unknown[][];
  if (Array.isArray(headers)) pairs = headers.flatMap((name, index) => (index % 2 ? [] : [[name, headers[index + 1]]]));
  else pairs = Symbol.iterator in headers ? [...(headers as Iterable<unknown[]>)] : Object.entries(headers);
  return pairs.flatMap(([name, value]) => (value === undefined ? [] : [value].flat().map((one) => [name, one ?? ""])));
}

function grouped(fields: Field[]): object {
  const headers = new Map<string, string | string[]>();
  for (const [name, value] of fields) {
    const old = headers.get(name);
    headers.set(name, old === undefined ? value : [old, value].flat());
  }
  return Object.fromEntries(headers);
}

function adapted(older: OlderHandler): Handler {
  return {
    onRequestStart: (controller) => older.onConnect((reason) => controller.abort(reason)),
    onResponseStart(controller, status, _, statusText) {
      if (older.onHeaders(status, controller.rawHeaders, () => controller.resume(), statusText) === false)
        controller.pause();
    },
    onResponseData(controller, chunk) {
      if (older.onData(chunk) === false) controller.pause();
    },
    onResponseEnd: () => older.onComplete([]),
    onResponseError: (_, error) => older.onError(error),
  };
}
