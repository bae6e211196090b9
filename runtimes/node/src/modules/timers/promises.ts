import { abortError, invalidArgType, validateAbortSignal, validateBoolean, validateObject } from "../../errors";
import { functions } from "../timers";

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

interface Timer {
  unref(): unknown;
  [Symbol.dispose](): void;
}

/** Starts a timer under `options`, and gives the function that ends it. */
function begin(options: Options, start: () => Timer, onAbort: () => void): () => void {
  validateObject(options, "options");
  const { signal, ref = true } = options;
  validateAbortSignal(signal, "options.signal");
  validateBoolean(ref, "options.ref");
  if (signal?.aborted) throw abortError(signal);

  const timer = start();
  if (!ref) timer.unref();
  const end = () => {
    timer[Symbol.dispose]();
    signal?.removeEventListener("abort", abort);
  };
  const abort = () => (end(), onAbort());
  signal?.addEventListener("abort", abort);
  return end;
}

function once<Value>(value: Value, options: Options, start: (fire: () => void) => Timer): Promise<Value> {
  return new Promise((resolve, reject) => {
    const fire = () => (end(), resolve(value));
    const end = begin(
      options,
      () => start(fire),
      () => reject(abortError(options.signal)),
    );
  });
}

function checked(delay: unknown): unknown {
  if (delay === undefined || typeof delay === "number") return delay;
  throw invalidArgType("delay", "number", delay);
}

function setTimeout<Value>(delay?: number, value?: Value, options: Options = {}): Promise<Value | undefined> {
  return once(value, options, (fire) => functions.setTimeout(fire, checked(delay)));
}

function setImmediate<Value>(value?: Value, options: Options = {}): Promise<Value | undefined> {
  return once(value, options, functions.setImmediate);
}

async function* setInterval<Value>(
  delay?: number,
  value?: Value,
  options: Options = {},
): AsyncGenerator<Value | undefined> {
  let unseen = 0;
  let wake = () => {};
  const tick = () => (unseen++, wake());
  const end = begin(
    options,
    () => functions.setInterval(tick, checked(delay)),
    () => wake(),
  );
  try {
    while (!options.signal?.aborted) {
      if (unseen === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (; unseen > 0; unseen--) yield value;
    }
    throw abortError(options.signal);
  } finally {
    end();
  }
}

const scheduler = {
  wait: (delay: number, options?: Options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

export default { setTimeout, setImmediate, setInterval, scheduler };
