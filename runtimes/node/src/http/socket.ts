import { Duplex } from "node:stream";
import { clearTimeout, setTimeout } from "node:timers";

import { validateNumber } from "../errors";
import { defer } from "../loop";
import { refuse } from "../refusals";
import type { Exchange } from "./exchange";
import type { Origin } from "./origin";

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const ADDRESS = /^[\d.]+$|:/;

/** Stands where Node has a request's connection, which here is the host's. It serves one request. */
export class Socket extends Duplex {
  connecting = true;
  timeout: number | undefined;
  bytesRead = 0;
  bytesWritten = 0;
  remotePort: number;
  /** Known only if the URL has it. */
  remoteAddress: string | undefined;
  declare encrypted?: true;
  declare authorized?: true;
  #exchange: Exchange | null = null;
  #timer: NodeJS.Timeout | undefined;
  #isReferenced = true;

  constructor({ isTls, host, port }: Origin) {
    super({ emitClose: false });
    this.remotePort = port;
    this.remoteAddress = ADDRESS.test(host) ? host : undefined;
    if (isTls)
      Object.assign(this, {
        encrypted: true,
        authorized: true,
        authorizationError: null,
        alpnProtocol: false,
        servername: host,
      });
  }

  get pending(): boolean {
    return this.connecting || this.destroyed;
  }

  get readyState(): string {
    if (this.destroyed) return "closed";
    return this.connecting ? "opening" : "open";
  }

  /** The host connects only once it has a request's head, which some clients write only after these events. */
  announce(): void {
    if (this.destroyed) return;
    this.connecting = false;
    this.emit("connect");
    this.emit("ready");
    if (this.encrypted) this.emit("secureConnect");
  }

  carry(exchange: Exchange | null): void {
    this.#exchange = exchange;
    exchange?.setReferenced(this.#isReferenced);
  }

  noteTraffic(): void {
    this.#timer?.refresh();
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (this.destroyed) return this;
    validateNumber(milliseconds, "msecs", 0);
    this.timeout = milliseconds;
    clearTimeout(this.#timer);
    const delay = Math.min(milliseconds, LONGEST_TIMEOUT_MS);
    this.#timer = delay ? setTimeout(() => this.emit("timeout"), delay).unref() : undefined;
    if (callback && milliseconds) this.once("timeout", callback);
    else if (callback) this.off("timeout", callback);
    return this;
  }

  ref(): this {
    this.#isReferenced = true;
    this.carry(this.#exchange);
    return this;
  }

  unref(): this {
    this.#isReferenced = false;
    this.carry(this.#exchange);
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  address(): object {
    return {};
  }

  destroySoon(): void {
    this.destroy();
  }

  /** As from Node's socket once its connection is gone. */
  getPeerCertificate(): null {
    return null;
  }

  getCipher(): null {
    return null;
  }

  getProtocol(): null {
    return null;
  }

  override _read(): void {}

  override _write(_chunk: unknown, _encoding: string, done: (error: Error) => void): void {
    done(refuse("writing to the socket of an HTTP request", "write to the request"));
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.connecting = false;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#exchange?.close();
    done(error);
    defer(() => this.emit("close", error !== null));
  }
}
