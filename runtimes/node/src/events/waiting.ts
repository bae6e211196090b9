// Events as promises and async iterators.

import {
  abortError,
  invalidArgType,
  validateAbortSignal,
  validateFunction,
  validateInteger,
  validateObject,
} from "../errors";
import { Queue } from "../loop/queue";
import { UNSTOPPABLE } from "../web/event-target";

type Name = string | symbol;
type Listener = (...args: unknown[]) => void;
type Source = Partial<Pick<NodeJS.ReadableStream, "on" | "removeListener" | "pause" | "resume"> & EventTarget>;

export interface IterationOptions {
  signal?: AbortSignal;
  close?: string[];
  highWaterMark?: number;
  lowWaterMark?: number;
}

const ASYNC_ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype);

/** Listens to an emitter or an EventTarget, and gives the function that stops. */
function listen(source: Source, name: Name, listener: Listener): () => void {
  if (typeof source?.on === "function") {
    source.on(name, listener);
    return () => source.removeListener!(name, listener);
  }
  if (typeof source?.addEventListener !== "function") throw invalidArgType("emitter", "EventEmitter", source);
  source.addEventListener(name as string, listener, { [UNSTOPPABLE]: true } as object);
  return () => source.removeEventListener!(name as string, listener);
}

export function addAbortListener(signal: AbortSignal, listener: (event?: Event) => void): Disposable {
  if (signal === undefined) throw invalidArgType("signal", "AbortSignal", signal);
  validateAbortSignal(signal, "signal");
  validateFunction(listener, "listener");
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener("abort", listener, { once: true, [UNSTOPPABLE]: true } as object);
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

function signalOf(options: { signal?: AbortSignal }): AbortSignal | undefined {
  validateObject(options, "options");
  const { signal } = options;
  validateAbortSignal(signal, "options.signal");
  if (signal?.aborted) throw abortError(signal);
  return signal;
}

/** Listens for `name`, and for what ends the wait: an error and the signal. */
function listenOrFail(
  source: Source,
  name: Name,
  signal: AbortSignal | undefined,
  onEvent: Listener,
  onFailure: Listener,
): (() => void)[] {
  const stops = [listen(source, name, onEvent)];
  if (name !== "error" && typeof source.on === "function") stops.push(listen(source, "error", onFailure));
  if (signal) stops.push(listen(signal, "abort", () => onFailure(abortError(signal))));
  return stops;
}

export async function once(source: Source, name: Name, options: { signal?: AbortSignal } = {}): Promise<unknown[]> {
  const signal = signalOf(options);
  return new Promise((resolve, reject) => {
    const stop = () => stops.splice(0).forEach((stopOne) => stopOne());
    const stops = listenOrFail(
      source,
      name,
      signal,
      (...args) => (stop(), resolve(args)),
      (error) => (stop(), reject(error)),
    );
  });
}

/** Gives each event's arguments, or with `firstOnly` the first of them. */
export function iterate(
  source: Source,
  name: Name,
  options: IterationOptions,
  firstOnly: boolean,
): AsyncIterableIterator<unknown> {
  const signal = signalOf(options);
  const { highWaterMark = Number.MAX_SAFE_INTEGER, lowWaterMark = 1, close = [] } = options;
  validateInteger(highWaterMark, "options.highWaterMark", 1);
  validateInteger(lowWaterMark, "options.lowWaterMark", 1);
  const unread = new Queue<unknown>();
  const readers = new Queue<PromiseWithResolvers<IteratorResult<unknown>>>();
  let failure: { error: unknown } | undefined;
  let isPaused = false;

  function deliver(value: unknown): void {
    const reader = readers.shift();
    if (reader) return reader.resolve({ value, done: false });
    unread.push(value);
    if (isPaused || unread.length <= highWaterMark) return;
    isPaused = true;
    source.pause!();
  }

  function finish(): Promise<IteratorResult<unknown>> {
    for (const stop of stops.splice(0)) stop();
    const end = { value: undefined, done: true } as const;
    while (readers.length > 0) readers.shift()!.resolve(end);
    return Promise.resolve(end);
  }

  function fail(error: unknown): void {
    const reader = readers.shift();
    if (reader) reader.reject(error);
    else failure = { error };
    void finish();
  }

  function next(): Promise<IteratorResult<unknown>> {
    if (unread.length > 0) {
      const value = unread.shift();
      if (isPaused && unread.length < lowWaterMark) {
        isPaused = false;
        source.resume!();
      }
      return Promise.resolve({ value, done: false });
    }
    if (failure) {
      const { error } = failure;
      failure = undefined;
      return Promise.reject(error);
    }
    if (stops.length === 0) return finish();
    const reader = Promise.withResolvers<IteratorResult<unknown>>();
    readers.push(reader);
    return reader.promise;
  }

  const stops = listenOrFail(source, name, signal, firstOnly ? deliver : (...args) => deliver(args), fail);
  for (const closing of close) stops.push(listen(source, closing, finish));
  return Object.assign(Object.create(ASYNC_ITERATOR_PROTOTYPE), {
    next,
    return: finish,
    throw(error: unknown) {
      if (!(error instanceof Error)) throw invalidArgType("EventEmitter.AsyncIterator", "Error", error);
      fail(error);
    },
  });
}
