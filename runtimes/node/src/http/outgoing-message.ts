import { Buffer } from "node:buffer";
import { getDefaultHighWaterMark } from "node:stream";

import { codedError, invalidArgType, methodNotImplemented } from "../errors";
import { nextTick } from "../loop";
import { refuse } from "../refusals";
import type { Exchange } from "./exchange";
import { OutgoingHeaders } from "./outgoing-headers";
import type { Socket } from "./socket";

type Done = (error?: Error | null) => void;
type Chunk = string | Uint8Array;

const afterEnd = () => codedError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end");
const afterDestroy = () => codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed");

/** As in Node, it has the manners of a `Writable` and is none. */
export class OutgoingMessage extends OutgoingHeaders {
  writable = true;
  destroyed = false;
  finished = false;
  writableFinished = false;
  writableNeedDrain = false;
  writableLength = 0;
  writableCorked = 0;
  readonly writableObjectMode = false;
  readonly writableHighWaterMark = getDefaultHighWaterMark(false);
  socket: Socket | null = null;
  errored: Error | null = null;
  /** The whole body's, if `end` was given all of it. */
  protected _contentLength: number | null = null;
  // By these four, `stream.finished` knows a message that is done only at its "close".
  _closed = false;
  _defaultKeepAlive = true;
  _removedConnection = false;
  _removedContLen = false;
  #exchange: Exchange | null = null;
  #unsent: [bytes: Uint8Array | null, onSent: () => void][] = [];

  get connection(): Socket | null {
    return this.socket;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get closed(): boolean {
    return this._closed;
  }

  _implicitHeader(): void {
    throw methodNotImplemented("_implicitHeader()");
  }

  flushHeaders(): void {
    if (!this.headersSent) this._implicitHeader();
  }

  write(chunk: Chunk, encoding?: BufferEncoding | Done | null, done?: Done): boolean {
    if (typeof encoding === "function") return this.write(chunk, null, encoding);
    const bytes = toBytes(chunk, encoding);
    if (this.finished || this.destroyed) {
      this.#reject(this.finished ? afterEnd() : afterDestroy(), done);
      return false;
    }
    this.flushHeaders();
    this.#sendBytes(bytes, done);
    this.writableNeedDrain ||= this.writableLength >= this.writableHighWaterMark;
    return !this.writableNeedDrain;
  }

  end(chunk?: Chunk | Done | null, encoding?: BufferEncoding | Done | null, done?: Done): this {
    if (typeof chunk === "function") return this.end(null, null, chunk);
    if (typeof encoding === "function") return this.end(chunk, null, encoding);
    if (this.finished) {
      if (chunk) this.#reject(afterEnd(), done);
      else if (this.writableFinished)
        done?.(codedError(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
      else if (done) this.once("finish", done);
      return this;
    }
    const bytes = chunk ? toBytes(chunk, encoding) : null;
    if (!this.headersSent) this._contentLength = bytes?.length ?? 0;
    this.flushHeaders();
    this.finished = true;
    if (bytes) this.#sendBytes(bytes);
    if (typeof done === "function") this.once("finish", done);
    this.#send(null, () => {
      if (this.socket?.destroyed && !this._closed) return;
      this.writableFinished = true;
      this.emit("finish");
    });
    return this;
  }

  cork(): void {
    this.writableCorked++;
  }

  uncork(): void {
    if (this.writableCorked > 0) this.writableCorked--;
  }

  addTrailers(): never {
    throw refuse("trailers in an HTTP request", "send them as headers");
  }

  override pipe(): never {
    throw codedError(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable");
  }

  /** What was written until now has waited for this. */
  protected sendThrough(exchange: Exchange): void {
    this.#exchange = exchange;
    for (const [bytes, onSent] of this.#unsent.splice(0)) exchange.write(bytes, onSent);
  }

  #sendBytes(bytes: Uint8Array, done?: Done): void {
    const { length } = bytes;
    this.writableLength += length;
    this.#send(bytes, () => {
      this.writableLength -= length;
      if (this.socket) this.socket.bytesWritten += length;
      this.socket?.noteTraffic();
      if (typeof done === "function") done(this.socket?.destroyed ? afterDestroy() : null);
      if (this.writableLength > 0 || !this.writableNeedDrain) return;
      this.writableNeedDrain = false;
      if (!this.finished && !this.socket?.destroyed) this.emit("drain");
    });
  }

  #send(bytes: Uint8Array | null, onSent: () => void): void {
    if (this.#exchange) this.#exchange.write(bytes, onSent);
    else this.#unsent.push([bytes, onSent]);
  }

  #reject(error: Error, done?: Done): void {
    const isHeard = !this.destroyed;
    nextTick(() => {
      done?.(error);
      if (isHeard && !this._closed) this.emit("error", error);
    });
  }
}

function toBytes(chunk: unknown, encoding?: BufferEncoding | null): Uint8Array {
  if (typeof chunk === "string") return Buffer.from(chunk, encoding ?? "utf8");
  if (chunk instanceof Uint8Array) return chunk;
  if (chunk === null) throw codedError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  throw invalidArgType("chunk", ["string", "Buffer", "Uint8Array"], chunk);
}
