import { binding } from "./binding";

export const promises = binding<{
  /** Until none is left, or one throws. */
  runJobs(): void;
  trackRejections(track: (promise: Promise<unknown>, reason: unknown, isHandled: boolean) => void): void;
  /** From now on, each handler of a `then` or an `await` is replaced by what `bind` gives. */
  bindHandlers(bind: (handler: unknown) => unknown): void;
}>("promises");
