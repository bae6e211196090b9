// What `readline` and `readline/promises` share. The sandbox has no terminal, so there is no line editor.

import { Decoder } from "../buffer/decoder";
import { viewBytes } from "../buffer/encodings";
import {
  codedError,
  invalidArgType,
  invalidArgValue,
  validateAbortSignal,
  validateArray,
  validateNumber,
} from "../errors";
import { addAbortListener, iterate } from "../events/waiting";
import { nextTick } from "../loop/tasks";
import EventEmitter from "../modules/events";
import { Encoding } from "../native/bytes";
import { displayWidth } from "../inspect/width";
import { LineSplitter } from "./lines";

const SHORTEST_CRLF_DELAY_MS = 100;
const MOST_UNREAD_LINES = 1024;
const HISTORY_SIZE = 30;

type Input = NodeJS.ReadableStream;
type Output = NodeJS.WritableStream & { isTTY?: boolean; columns?: number };

export interface Options {
  input: Input;
  output?: Output | null;
  completer?: unknown;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  prompt?: string;
  crlfDelay?: number;
  signal?: AbortSignal;
}

export type Arguments = [input: Input | Options, output?: Output, completer?: unknown, terminal?: boolean];

export const ask = Symbol("ask");
export const cancelQuestion = Symbol("cancelQuestion");

export class LineReader extends EventEmitter {
  line = "";
  cursor = 0;
  input: Input;
  output: Output | null | undefined;
  terminal: boolean;
  history: string[];
  historySize: number;
  crlfDelay: number;
  completer: unknown;
  declare paused?: boolean;
  declare closed?: boolean;
  #prompt: string;
  #question: { answer: (line: string) => void; earlierPrompt: string } | undefined;
  #lines: AsyncIterableIterator<unknown> | undefined;
  readonly #decoder = new Decoder(Encoding.utf8);
  readonly #splitter = new LineSplitter();

  constructor(...[first, ...rest]: Arguments) {
    super();
    const options = (first as Options | undefined)?.input
      ? (first as Options)
      : { input: first as Input, output: rest[0], completer: rest[1], terminal: rest[2] };
    const { input, output, completer, signal, history = [], historySize = HISTORY_SIZE, prompt = "> " } = options;
    if (signal) validateAbortSignal(signal, "options.signal");
    if (completer !== undefined && typeof completer !== "function") throw invalidArgValue("completer", completer);
    validateArray(history, "history");
    validateNumber(historySize, "historySize", 0);
    [this.input, this.output, this.completer, this.history, this.historySize] = [
      input,
      output,
      completer,
      history,
      historySize,
    ];
    this.terminal = Boolean(options.terminal ?? output?.isTTY);
    this.crlfDelay = Math.max(options.crlfDelay || 0, SHORTEST_CRLF_DELAY_MS);
    this.#prompt = prompt;

    const listeners = Object.entries({
      error: (error: unknown) => this.emit("error", error),
      data: this.#read.bind(this),
      end: () => this.#end(),
    });
    for (const [name, listener] of listeners) input.on(name, listener);
    this.once("close", () => listeners.forEach(([name, listener]) => input.removeListener(name, listener)));
    if (signal?.aborted) nextTick(() => this.close());
    else if (signal) this.once("close", addAbortListener(signal, () => this.close())[Symbol.dispose]);
    input.resume();
  }

  #read(chunk: unknown): void {
    if (typeof chunk !== "string" && !ArrayBuffer.isView(chunk)) {
      if (chunk === undefined) return;
      throw invalidArgType("buf", ["Buffer", "TypedArray", "DataView"], chunk);
    }
    const lines = this.#splitter.split(
      typeof chunk === "string" ? chunk : this.#decoder.write(viewBytes(chunk)),
      this.crlfDelay,
    );
    for (let i = 0; i < lines.length; i++) {
      const line = lines[i]!;
      if (this.terminal) this.#echo(line);
      if (this.#question) this[cancelQuestion]()!(line);
      else this.emit("line", line);
    }
  }

  /** With `terminal: true`, Node writes back what it reads. */
  #echo(line: string): void {
    this.output?.write(`${line}\r\n`);
    if (this.historySize === 0 || line.trim() === "") return;
    if (this.history[0] !== line) this.history.unshift(line);
    this.history.splice(this.historySize);
    this.emit("history", this.history);
  }

  #end(): void {
    const rest = this.#splitter.takeRest();
    if (rest !== "") this.emit("line", rest);
    this.close();
  }

  [ask](query: string, answer: (line: string) => void): void {
    if (this.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    if (!this.#question) {
      this.#question = { answer, earlierPrompt: this.#prompt };
      this.setPrompt(query);
    }
    this.prompt();
  }

  /** Gives the callback that was waiting for the answer. */
  [cancelQuestion](): ((line: string) => void) | undefined {
    const question = this.#question;
    this.#question = undefined;
    if (question) this.setPrompt(question.earlierPrompt);
    return question?.answer;
  }

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  getCursorPos(): { cols: number; rows: number } {
    const rows = this.#prompt.split("\n");
    return { cols: displayWidth(rows.at(-1)!), rows: rows.length - 1 };
  }

  prompt(): void {
    if (this.paused) this.resume();
    if (typeof this.#prompt !== "string") throw invalidArgType("stringToWrite", "string", this.#prompt);
    this.output?.write(this.#prompt);
  }

  write(data: unknown): void {
    if (this.paused) this.resume();
    this.#read(data);
  }

  pause(): this | undefined {
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  }

  resume(): this | undefined {
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    return (this.#lines ??= iterate(
      this as never,
      "line",
      { close: ["close"], highWaterMark: MOST_UNREAD_LINES },
      true,
    ));
  }
}
