// Servers can be made, as packages do when they load, and cannot listen.

import EventEmitter from "node:events";

import { codedError } from "../errors";
import { nextTick } from "../loop";
import { refuse } from "../refusals";
import { OutgoingMessage } from "./outgoing-message";

export class Server extends EventEmitter {
  readonly listening = false;

  constructor(...given: unknown[]) {
    super();
    const listener = given.find((argument) => typeof argument === "function");
    if (listener) this.on("request", listener as () => void);
  }

  listen(): this {
    const error = Object.assign(refuse("listening for HTTP requests"), { syscall: "listen" });
    nextTick(() => this.emit("error", error));
    return this;
  }

  close(callback?: (error: Error) => void): this {
    if (callback)
      this.once("close", () => callback(codedError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")));
    nextTick(() => this.emit("close"));
    return this;
  }

  address(): null {
    return null;
  }

  setTimeout(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  closeAllConnections(): void {}

  closeIdleConnections(): void {}
}

export class ServerResponse extends OutgoingMessage {
  statusCode = 200;

  override _implicitHeader(): never {
    return this.writeHead();
  }

  writeHead(): never {
    throw refuse("answering HTTP requests");
  }
}

export const createServer = (...given: unknown[]): Server => new Server(...given);
