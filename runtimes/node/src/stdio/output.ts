// `process.stdout` and `process.stderr`. As with a pipe on Linux, a write ends before it returns.

import { Buffer } from "node:buffer";
import { Writable } from "node:stream";

import { writeStandard } from "./blocking";

type Done = (error?: Error | null) => void;

export class Output extends Writable {
  #isCorkedOrEnded = false;

  constructor(readonly fd: 1 | 2) {
    super({ decodeStrings: false, autoDestroy: false });
  }

  /** Nearly every write is plain text, which needs none of a stream's bookkeeping. */
  override write(chunk: unknown, encoding?: BufferEncoding | Done, done?: Done): boolean {
    const isPlain = typeof chunk === "string" && encoding === undefined && done === undefined;
    if (!isPlain || this.#isCorkedOrEnded) return super.write(chunk, encoding as BufferEncoding, done);
    writeStandard(this.fd, chunk);
    return true;
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    writeStandard(this.fd, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
    done();
  }

  override cork(): void {
    this.#isCorkedOrEnded = true;
    super.cork();
  }

  override end(...args: unknown[]): this {
    this.#isCorkedOrEnded = true;
    return super.end(...(args as []));
  }

  /** Node keeps these streams open too. */
  override destroy(error?: Error): this {
    if (error) process.nextTick(() => this.emit("error", error));
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}
