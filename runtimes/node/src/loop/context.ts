// What AsyncLocalStorage carries from the code that schedules a callback to that callback.

/** Each storage's value. It is replaced, never changed. */
export type Context = ReadonlyMap<object, unknown> | undefined;

export const context: { current: Context } = { current: undefined };

export function runIn<Result>(
  inner: Context,
  callback: (...args: never[]) => Result,
  self: unknown,
  args: unknown[],
): Result {
  const outer = context.current;
  context.current = inner;
  try {
    return Reflect.apply(callback, self, args);
  } finally {
    context.current = outer;
  }
}

/** For a callback that the engine will run, as a promise's handler. */
export function inThisContext<Handler>(handler: Handler): Handler {
  const inner = context.current;
  if (inner === undefined || typeof handler !== "function") return handler;
  return ((...args: unknown[]) => runIn(inner, handler as () => unknown, undefined, args)) as Handler;
}
