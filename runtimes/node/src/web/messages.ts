// MessageChannel and BroadcastChannel. There is one thread, so both ends are always here.

import { illegalConstructor, invalidArgType } from "../errors";
import { defer } from "../loop";
import { Queue } from "../loop/queue";
import { cloneAndTransfer, TRANSFERABLE } from "./clone";
import { DOMException } from "./dom-exception";
import { Event, type EventOptions } from "./event";
import { defineHandler, EventTarget, onListeners, stateOf } from "./event-target";
import { defineInterface, requireArguments } from "./interfaces";

const FROM_WITHIN = Symbol();

interface Message {
  data: unknown;
  origin: string;
  lastEventId: string;
  source: unknown;
  ports: unknown[];
}

type Listener = (data?: unknown) => void;

export class MessageEvent extends Event {
  readonly #message: Message;

  constructor(type: string, options: EventOptions & Partial<Message> = {}) {
    super(type, options);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = options;
    this.#message = { data, origin, lastEventId, source, ports };
  }

  get data() {
    return this.#message.data;
  }
  get origin() {
    return this.#message.origin;
  }
  get lastEventId() {
    return this.#message.lastEventId;
  }
  get source() {
    return this.#message.source;
  }
  get ports() {
    return this.#message.ports;
  }
}

function messageEvent(data: unknown, ports: unknown[] = []): MessageEvent {
  const event = new MessageEvent("message", { data, ports });
  return data === undefined ? Object.defineProperty(event, "data", { value: data }) : event;
}

let connect: (first: MessagePort, second: MessagePort) => void;
/** `worker_threads.receiveMessageOnPort`. */
export let receiveMessageOnPort: (port: MessagePort) => { message: unknown } | undefined;

export class MessagePort extends EventTarget {
  #other: MessagePort | undefined;
  #isStarted = false;
  #hasRef = false;
  readonly #inbox = new Queue<MessageEvent>();

  static {
    connect = (first, second) => ([first.#other, second.#other] = [second, first]);
    receiveMessageOnPort = (port) => {
      if (!(port instanceof MessagePort)) throw invalidArgType("port", "MessagePort", port);
      const event = port.#inbox.shift();
      return event && { message: event.data };
    };
  }

  constructor(key?: symbol) {
    if (key !== FROM_WITHIN) throw illegalConstructor();
    super();
  }

  #deliver(): void {
    const event = this.#isStarted && this.#inbox.shift();
    if (event) this.dispatchEvent(event);
  }

  postMessage(value: unknown, options?: Iterable<object> | { transfer?: Iterable<object> } | null): void {
    requireArguments(arguments.length, "value");
    const transferred = [...(options && Symbol.iterator in options ? options : (options?.transfer ?? []))];
    const ports = transferred.filter((item) => item instanceof MessagePort);
    const event = messageEvent(cloneAndTransfer(value, transferred), ports);
    const other = this.#other;
    if (!other) return;
    other.#inbox.push(event);
    defer(() => other.#deliver());
  }

  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    for (let i = 0; i < this.#inbox.length; i++) defer(() => this.#deliver());
  }

  close(callback?: Listener): void {
    if (callback) this.once("close", callback);
    if (!this.#other) return;
    this.#isStarted = false;
    for (const port of [this, this.#other]) {
      port.#other = undefined;
      defer(() => port.dispatchEvent(new Event("close")));
    }
  }

  override [onListeners](type: string, count: number): void {
    if (type !== "message") return;
    this.#hasRef = count > 0;
    if (count > 0) this.start();
    else this.#isStarted = false;
  }

  ref(): void {
    this.#hasRef = true;
  }
  unref(): void {
    this.#hasRef = false;
  }
  hasRef(): boolean {
    return this.#hasRef;
  }

  // Node's ports are emitters too, whose listeners get the message itself.

  #listen(type: string, listener: Listener, once: boolean): this {
    const handleEvent = (event: Event) => listener.call(this, event instanceof MessageEvent ? event.data : event);
    this.addEventListener(type, Object.assign({ handleEvent }, { listener }), { once });
    return this;
  }
  on(type: string, listener: Listener): this {
    return this.#listen(type, listener, false);
  }
  once(type: string, listener: Listener): this {
    return this.#listen(type, listener, true);
  }
  off(type: string, listener: Listener): this {
    const found = stateOf(this)
      .listeners.get(type)
      ?.find(({ callback }) => Reflect.get(callback, "listener") === listener);
    this.removeEventListener(type, found?.callback ?? listener);
    return this;
  }
  removeAllListeners(only?: string): this {
    for (const [type, list] of [...stateOf(this).listeners]) {
      if (only === undefined || type === only)
        for (const listener of list) this.removeEventListener(type, listener.callback, listener);
    }
    return this;
  }
  listenerCount(type: string): number {
    return stateOf(this).listeners.get(type)?.length ?? 0;
  }
}
Object.assign(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
  [TRANSFERABLE]: true,
});

export class MessageChannel {
  port1 = new MessagePort(FROM_WITHIN);
  port2 = new MessagePort(FROM_WITHIN);

  constructor() {
    connect(this.port1, this.port2);
  }
}

const openChannels = new Set<BroadcastChannel>();

export class BroadcastChannel extends EventTarget {
  readonly #name: string;

  constructor(name: string) {
    requireArguments(arguments.length, "name");
    super();
    this.#name = `${name}`;
    openChannels.add(this);
  }

  get name() {
    return this.#name;
  }

  postMessage(value: unknown): void {
    if (!openChannels.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    for (const other of openChannels) {
      if (other === this || other.#name !== this.#name) continue;
      const event = messageEvent(cloneAndTransfer(value, []));
      defer(() => openChannels.has(other) && other.dispatchEvent(event));
    }
  }

  close(): void {
    openChannels.delete(this);
  }
  ref(): this {
    return this;
  }
  unref(): this {
    return this;
  }
}

for (const [name, type] of Object.entries({ MessageEvent, MessagePort, MessageChannel, BroadcastChannel }))
  defineInterface(type, name);
for (const { prototype } of [MessagePort, BroadcastChannel])
  for (const type of ["message", "messageerror"]) defineHandler(prototype, type);
