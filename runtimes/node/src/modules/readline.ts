import { validateAbortSignal, validateFunction } from "../errors";
import { addAbortListener } from "../events/waiting";
import { nextTick } from "../loop/tasks";
import { CLEAR_SCREEN_DOWN, clearLineCode, cursorToCode, moveCursorCode } from "../readline/cursor";
import { type Arguments, ask, cancelQuestion, LineReader } from "../readline/interface";
import { restoreNames } from "../names";
import promises from "./readline/promises";

type Answer = (line: string) => void;
type Callback = (error?: Error | null) => void;
type Output = NodeJS.WritableStream | null | undefined;

// A function and not a class, as it may be called without `new`.
function Interface(...args: Arguments): LineReader {
  return Reflect.construct(LineReader, args, new.target ?? Interface);
}
Object.setPrototypeOf(Interface, LineReader);
Object.setPrototypeOf(Interface.prototype, LineReader.prototype);

function question(
  this: LineReader,
  query: string,
  options?: { signal?: AbortSignal } | Answer,
  callback?: Answer,
): void {
  const answer = typeof options === "function" ? options : callback;
  const signal = typeof options === "object" ? options?.signal : undefined;
  if (signal) validateAbortSignal(signal, "options.signal");
  if (signal?.aborted || typeof answer !== "function") return;
  const listening = signal && addAbortListener(signal, () => this[cancelQuestion]());
  this[ask](query, (line) => {
    listening?.[Symbol.dispose]();
    answer(line);
  });
}
Interface.prototype.question = Object.assign(question, {
  [Symbol.for("nodejs.util.promisify.custom")]: promises.Interface.prototype.question,
});

function send(output: Output, code: string, callback?: Callback): boolean {
  if (callback !== undefined) validateFunction(callback, "callback");
  if (output && code !== "") return output.write(code, callback);
  if (callback) nextTick(callback, null);
  return true;
}

export default {
  Interface,
  clearLine: (output: Output, direction: number, callback?: Callback) =>
    send(output, clearLineCode(direction), callback),
  clearScreenDown: (output: Output, callback?: Callback) => send(output, CLEAR_SCREEN_DOWN, callback),
  createInterface: (...args: Arguments) => Interface(...args),
  cursorTo: (output: Output, x: unknown, y?: unknown, callback?: Callback) =>
    send(output, cursorToCode(x, y), typeof y === "function" ? (y as Callback) : callback),
  emitKeypressEvents: (input: NodeJS.ReadableStream) =>
    (require("../readline/keys") as typeof import("../readline/keys")).emitKeypressEvents(input),
  moveCursor: (output: Output, dx: number, dy: number, callback?: Callback) =>
    send(output, moveCursorCode(dx, dy), callback),
  promises: restoreNames(promises),
};
