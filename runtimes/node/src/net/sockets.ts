// Sockets and servers can be made. Connecting and listening end in an 'error' event.

import EventEmitter from "node:events";
import { Duplex, type DuplexOptions } from "node:stream";
import { codedError, describeType, invalidArgType, missingArgs } from "../errors";
import { defer, nextTick } from "../loop";
import { errno } from "../os/constants";
import { refuse } from "../refusals";

export const ONLY_HTTP = "use fetch, http or https, with the origins under `http` in the config";
const MAX_PORT = 0xffff;

type Listener = (...args: unknown[]) => void;
type Done = (error?: Error | null) => void;

export interface Endpoint {
  host?: string;
  port?: unknown;
  path?: string;
}

export function toPort(port: unknown, name = "Port"): number {
  const number = typeof port === "string" && port.trim() !== "" ? Number(port) : port;
  if (Number.isInteger(number) && (number as number) >= 0 && (number as number) <= MAX_PORT) return number as number;
  throw codedError(
    RangeError,
    "ERR_SOCKET_BAD_PORT",
    `${name} should be >= 0 and < 65536. Received ${describeType(port)}.`,
  );
}

export function refuseSocket(what: string, code: keyof typeof errno, syscall: string, where: object): Error {
  return Object.assign(refuse(what, ONLY_HTTP, code), { errno: -errno[code], syscall }, where);
}

/** `(options)`, `(path)` or `(port, host)`, and then a listener. */
export function normalizeArgs(args: unknown[]): [Endpoint, Listener | null] {
  const [first, second] = args;
  const last = args.at(-1);
  const listener = typeof last === "function" ? (last as Listener) : null;
  if (typeof first === "object" && first !== null) return [first, listener];
  if (typeof first === "string" && !(Number(first) >= 0)) return [{ path: first }, listener];
  return [
    { ...(first !== listener && { port: first }), ...(typeof second === "string" && { host: second }) },
    listener,
  ];
}

export class Socket extends Duplex {
  connecting = false;
  timeout: number | undefined;

  constructor(options?: DuplexOptions & { fd?: number }) {
    if (options?.fd !== undefined)
      throw refuse("a socket on a file descriptor", "use process.stdin and process.stdout");
    super({ allowHalfOpen: false, ...options });
  }

  connect(...args: unknown[]): this {
    const [{ host = "localhost", port, path }] = normalizeArgs(args);
    if (port === undefined && !path) throw missingArgs(["options", "port", "path"]);
    if (!path && typeof port !== "number" && typeof port !== "string")
      throw invalidArgType("options.port", ["number", "string"], port);
    const error = path
      ? refuseSocket("a Unix-domain socket", "EAFNOSUPPORT", "connect", { address: path })
      : refuseSocket(`a socket to port ${toPort(port)}`, "ENOTSUP", "connect", { address: host, port: toPort(port) });
    this.connecting = true;
    defer(() => this.destroy(error));
    return this;
  }

  override _read(): void {}

  /** What is written while it connects waits, and then fails with the socket. */
  override _write(_chunk: unknown, _encoding: string, done: Done): void {
    const fail = () => done(this.errored ?? codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    if (this.connecting) this.once("close", fail);
    else fail();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.connecting = false;
    done(error);
  }

  override emit(event: string | symbol, ...args: unknown[]): boolean {
    return event === "close" ? super.emit(event, Boolean(this.errored)) : super.emit(event, ...args);
  }

  setTimeout(milliseconds: number): this {
    this.timeout = milliseconds;
    return this;
  }

  address(): object {
    return {};
  }

  get readyState(): string {
    return this.connecting ? "opening" : this.destroyed ? "closed" : "open";
  }
}

export function returnThis<T>(this: T): T {
  return this;
}

Object.assign(Socket.prototype, {
  pending: true,
  bytesRead: 0,
  bytesWritten: 0,
  ref: returnThis,
  unref: returnThis,
  setKeepAlive: returnThis,
  setNoDelay: returnThis,
  destroySoon: Duplex.prototype.destroy,
  resetAndDestroy: Duplex.prototype.destroy,
});

export class Server extends EventEmitter {
  readonly listening = false;

  constructor(...args: unknown[]) {
    super();
    const listener = args.find((each) => typeof each === "function");
    if (listener) this.on("connection", listener as Listener);
  }

  listen(...args: unknown[]): this {
    const [{ host = "0.0.0.0", port, path }] = normalizeArgs(args);
    const where = path ? { address: path, port: -1 } : { address: host, port: toPort(port ?? 0, "options.port") };
    const error = refuseSocket("listening on a port", "EACCES", "listen", where);
    nextTick(() => this.emit("error", error));
    return this;
  }

  close(done?: Done): this {
    if (done) this.once("close", () => done(codedError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")));
    nextTick(() => this.emit("close"));
    return this;
  }

  address(): null {
    return null;
  }

  getConnections(done: (error: null, count: number) => void): this {
    nextTick(done, null, 0);
    return this;
  }
}

Object.assign(Server.prototype, { ref: returnThis, unref: returnThis });
