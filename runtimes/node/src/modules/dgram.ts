import EventEmitter from "node:events";
import { codedError } from "../errors";
import { nextTick } from "../loop";
import { refuseSocket, returnThis } from "../net/sockets";
import { unavailable } from "../unavailable";

const refusal = (syscall: string) => refuseSocket("a UDP socket", "EPROTONOSUPPORT", syscall, {});

class Socket extends EventEmitter {
  readonly type: unknown;

  constructor(options: string | { type?: string }) {
    super();
    this.type = typeof options === "object" ? options.type : options;
    if (this.type !== "udp4" && this.type !== "udp6") {
      throw codedError(TypeError, "ERR_SOCKET_BAD_TYPE", "Bad socket type specified. Valid types are: udp4, udp6");
    }
  }

  bind(): this {
    this.#fail("bind");
    return this;
  }

  connect(...args: unknown[]): void {
    this.#fail("connect", args.at(-1));
  }

  send(...args: unknown[]): void {
    this.#fail("send", args.at(-1));
  }

  close(closed?: () => void): this {
    if (closed) this.once("close", closed);
    nextTick(() => this.emit("close"));
    return this;
  }

  #fail(syscall: string, callback?: unknown): void {
    const report =
      typeof callback === "function"
        ? (callback as (error: Error) => void)
        : (error: Error) => this.emit("error", error);
    nextTick(report, refusal(syscall));
  }
}

Object.assign(
  Socket.prototype,
  { ref: returnThis, unref: returnThis },
  unavailable("dgram.Socket", [
    "address",
    "addMembership",
    "dropMembership",
    "setBroadcast",
    "setMulticastTTL",
    "setTTL",
  ]),
);

export default { createSocket: (options: string | { type?: string }) => new Socket(options), Socket };
