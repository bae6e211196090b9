// `process.stdin`, as it is when stdin is a pipe.

import { Readable } from "node:stream";

import { Bytes } from "../buffer/create";
import { type Watch, nextTick, watch } from "../loop";
import { emitData, isFlowingFreely } from "../stream/flowing";
import { readAvailable, stdinPollable } from "./blocking";

/** The most that a pipe gives at once. */
const CHUNK_BYTES = 1 << 16;

export class Input extends Readable {
  readonly fd = 0;
  #watch: Watch | undefined;
  #isReferenced = true;
  /** Whether the stream awaits a chunk, also while it is paused and nothing is watched. */
  #isAsked = false;

  constructor() {
    super({ highWaterMark: CHUNK_BYTES });
    // A paused stdin lets the program end.
    this.on("pause", () =>
      nextTick(() => this.readableFlowing === false && this.listenerCount("readable") === 0 && this.#stop()),
    );
    this.on("resume", () => this.#isAsked && this._read());
  }

  override _read(): void {
    this.#isAsked = true;
    this.#watch ??= watch(stdinPollable(), this.#receive);
    if (!this.#isReferenced) this.#watch.unref();
  }

  override read(size?: number): unknown {
    if (this.#isAsked && !this.#watch && size !== 0 && !this.destroyed) this._read();
    return super.read(size);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#stop();
    done(error);
  }

  ref(): this {
    this.#isReferenced = true;
    this.#watch?.ref();
    return this;
  }

  unref(): this {
    this.#isReferenced = false;
    this.#watch?.unref();
    return this;
  }

  readonly #receive = (): void => {
    this.#watch = undefined;
    const bytes = readAvailable(CHUNK_BYTES);
    if (bytes?.length === 0) return this._read();
    const chunk = bytes && new Bytes(bytes.buffer);
    if (chunk && isFlowingFreely(this)) {
      this._read();
      return emitData(this, chunk);
    }
    this.#isAsked = false;
    // Reading on at once, as libuv does, spares a tick for each chunk.
    if (this.push(chunk) && !this.destroyed && this.readableFlowing !== false) this._read();
  };

  #stop(): void {
    this.#watch?.cancel();
    this.#watch = undefined;
  }
}
