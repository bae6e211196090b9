// `http.request`. As in Node, a failure destroys the socket, whose events then end the request.

import { Buffer } from "node:buffer";

import { abortError, validateAbortSignal, validateNumber } from "../errors";
import { defer, nextTick } from "../loop";
import { Agent, GLOBAL_AGENT_OPTIONS } from "./agent";
import { Exchange, type ResponseHead } from "./exchange";
import { Failure } from "./failures";
import { IncomingMessage, ON_READ, setFields } from "./incoming-message";
import type { Origin } from "./origin";
import { headersAreSent } from "./outgoing-headers";
import { OutgoingMessage } from "./outgoing-message";
import { needsLength } from "./request-head";
import {
  type RequestOptions,
  agentOf,
  checkRequest,
  checkedOrigin,
  refusalOf,
  setInitialHeaders,
  splitArguments,
} from "./request-options";
import { Socket } from "./socket";
import { reasonPhrase } from "./status";

const METHODS_WITHOUT_PAYLOAD = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE"];

/** What `http.globalAgent` reads and sets. */
export const defaults = { agent: new Agent(GLOBAL_AGENT_OPTIONS) };

const connectionReset = (message: string) => Object.assign(new Error(message), { code: "ECONNRESET" });

export class ClientRequest extends OutgoingMessage {
  agent: Agent;
  method: string;
  path: string;
  host: string;
  protocol: string;
  timeout: number | undefined;
  res: IncomingMessage | null = null;
  aborted = false;
  reusedSocket = false;
  readonly #options: RequestOptions;
  readonly #origin: Origin;
  #hasStarted = false;
  #hasFailed = false;
  #onRelease: (() => void) | undefined;
  readonly #onAbort = () => this.destroy(abortError(this.#options.signal));

  constructor(...given: unknown[]) {
    super();
    const [options, callback] = splitArguments(given);
    const defaultAgent = options._defaultAgent ?? defaults.agent;
    this.agent = agentOf(options, defaultAgent);
    checkRequest(options);
    this.#options = options;
    this.#origin = checkedOrigin(options, this.agent, defaultAgent);
    this.method = options.method ? options.method.toUpperCase() : "GET";
    this.path = options.path || "/";
    this.host = this.#origin.host;
    this.protocol = this.#origin.isTls ? "https:" : "http:";
    this.timeout = options.timeout;
    setInitialHeaders(this, options, this.#origin);
    if (callback) this.once("response", callback as () => void);
    const { signal } = options;
    if (signal) validateAbortSignal(signal, "options.signal");
    if (signal?.aborted) this.#onAbort();
    else signal?.addEventListener("abort", this.#onAbort);
    if (this.hasHeader("expect")) this.flushHeaders();
    // Not the agent's own method: a package's would go on to open a connection.
    if (!(this.agent instanceof Agent)) this.openSocket();
    else Agent.prototype.addRequest.call(this.agent, this, { ...options, host: this.host, port: this.#origin.port });
  }

  /** For the agent, when it is this request's turn. */
  openSocket(onRelease?: () => void): Socket {
    const socket = new Socket(this.#origin);
    this.#onRelease = onRelease;
    nextTick(() => this.#attach(socket));
    return socket;
  }

  override _implicitHeader(): void {
    if (this.headersSent) throw headersAreSent("render");
    const lines = this.fields().map(([name, value]) => `${name}: ${value}\r\n`);
    this._header = `${this.method} ${this.path} HTTP/1.1\r\n${lines.join("")}\r\n`;
    this.#startIfReady();
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  destroy(error?: Error): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = error ?? null;
    this.res?.removeAllListeners("data").resume();
    this.socket?.destroy(error);
    return this;
  }

  setTimeout(milliseconds: number, callback?: () => void): this {
    if (this.res?.readableEnded) return this;
    validateNumber(milliseconds, "msecs", 0);
    if (callback) this.once("timeout", callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once("socket", (socket: Socket) => socket.setTimeout(milliseconds));
    return this;
  }

  clearTimeout(callback?: () => void): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(): void {}

  setSocketKeepAlive(): void {}

  #attach(socket: Socket): void {
    if (this.destroyed) {
      if (this.errored || !this.aborted) this.#fail(this.errored ?? connectionReset("socket hang up"));
      return this.#close();
    }
    this.socket = socket;
    socket.on("error", (error) => this.#fail(error));
    socket.on("close", () => this.#onSocketClose());
    socket.once("timeout", () => this.emit("timeout"));
    socket.on("timeout", () => this.res?.emit("timeout"));
    const timeout = this.timeout ?? this.agent.options?.timeout;
    if (timeout) socket.setTimeout(timeout);
    defer(() => {
      socket.announce();
      this.#startIfReady();
    });
    this.emit("socket", socket);
  }

  #startIfReady(): void {
    const { socket, method } = this;
    if (this.#hasStarted || !this.headersSent || !socket || socket.pending) return;
    this.#hasStarted = true;
    const refusal = refusalOf(this, this.#options, this.#origin);
    if (refusal) return void socket.destroy(refusal);

    const headers = this.fields();
    const length = this.hasHeader("content-length") || this.hasHeader("transfer-encoding") ? null : this._contentLength;
    const isEmpty = length === 0 && METHODS_WITHOUT_PAYLOAD.includes(method);
    if (length !== null && !isEmpty) headers.push(["Content-Length", String(length)]);
    const target = this.path.startsWith("/") ? this.path : `/${this.path}`;
    // Node gives a GET no body unless a header announces one.
    const hasBody = length !== 0 && (!needsLength({ method, headers }) || this.hasHeader("transfer-encoding"));
    const head = { origin: this.#origin, method, target, headers, hasBody };
    const exchange = new Exchange(head, () => socket.noteTraffic());
    socket.carry(exchange);
    // A response that is never read must not stay with the agent.
    exchange.whenReleased(() => this.#leaveAgent());
    this.sendThrough(exchange);
    exchange.start((outcome) => {
      if (socket.destroyed) return;
      if (outcome instanceof Failure) socket.destroy(outcome.isHangUp ? undefined : (outcome.error as Error));
      else this.#respond(socket, exchange, outcome);
    });
    // The host does not pass on the server's interim answer.
    if (this.hasHeader("expect")) nextTick(() => this.emit("continue"));
  }

  #respond(socket: Socket, exchange: Exchange, { status, fields }: ResponseHead): void {
    const response = (this.res = new IncomingMessage(socket));
    Object.assign(response, { httpVersionMajor: 1, httpVersionMinor: 1, httpVersion: "1.1", upgrade: false });
    Object.assign(response, { statusCode: status, statusMessage: reasonPhrase(status), req: this });
    setFields(response, fields, this.#options.joinDuplicateHeaders ?? false);
    let isReading = false;
    response[ON_READ] = () => {
      if (isReading || response.complete) return;
      isReading = true;
      exchange.read((outcome) => {
        isReading = false;
        if (!socket.destroyed) receive(response, socket, outcome);
        if (response.complete && this.writableFinished && !this.agent.keepAlive) socket.destroy();
      });
    };
    response.on("end", () => {
      if (this.finished && !this.writableFinished) this.once("finish", () => this.#onComplete(socket));
      else nextTick(() => this.#onComplete(socket));
    });
    socket.noteTraffic();
    if (!this.emit("response", response)) response.resume();
    response[ON_READ]();
  }

  #onComplete(socket: Socket): void {
    if (!this.finished && !socket.destroyed && (this.res?.statusCode ?? 0) < 300) {
      this.once("finish", () => this.#onComplete(socket));
    } else if (this.agent.keepAlive && this.finished) {
      this.#close();
    } else {
      socket.destroy();
    }
  }

  #onSocketClose(): void {
    const response = this.res;
    if (!response && !this.#hasFailed) this.#fail(connectionReset("socket hang up"));
    if (response && !response.complete) response.destroy(connectionReset("aborted"));
    this.#close();
  }

  #fail(error: Error): void {
    this.#hasFailed = true;
    if (!this._closed) this.emit("error", error);
  }

  #close(): void {
    if (this._closed) return;
    this._closed = this.destroyed = true;
    this.#options.signal?.removeEventListener("abort", this.#onAbort);
    this.#leaveAgent();
    this.emit("close");
  }

  #leaveAgent(): void {
    this.#onRelease?.();
    this.#onRelease = undefined;
  }
}

function receive(response: IncomingMessage, socket: Socket, outcome: Uint8Array | Failure | null): void {
  if (outcome instanceof Failure) return cutOff(response, socket, outcome);
  socket.noteTraffic();
  socket.bytesRead += outcome?.length ?? 0;
  response.complete = outcome === null;
  // Its timer would hold on to a response that nobody reads.
  if (response.complete) socket.setTimeout(0);
  const wantsMore = response.push(outcome && Buffer.from(outcome.buffer, outcome.byteOffset, outcome.length));
  if (wantsMore) response[ON_READ]?.();
}

function cutOff(response: IncomingMessage, socket: Socket, { error, isHangUp }: Failure): void {
  if (isHangUp) return void socket.destroy();
  if (Reflect.get(error as object, "code") !== "ECONNABORTED") return void socket.destroy(error as Error);
  // A tool may answer from the status alone, and so end its invoke. Only a listener of the response hears of that.
  socket.destroy();
  response.destroy(error as Error);
}
