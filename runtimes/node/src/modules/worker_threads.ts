import EventEmitter from "node:events";
import { refuse } from "../refusals";
import { unavailable } from "../unavailable";
import { marked } from "../web/clone";
import { BroadcastChannel, MessageChannel, MessagePort, receiveMessageOnPort } from "../web/messages";

const environment = new Map<unknown, unknown>();

class Worker extends EventEmitter {
  /** Node throws this code too when it cannot start a thread. */
  constructor() {
    super();
    throw refuse("a worker thread", "do the work on the main thread", "ERR_WORKER_INIT_FAILED");
  }
}

function marking(marks: WeakSet<object>) {
  return (value: unknown) => void (Object(value) === value && marks.add(value as object));
}

export default {
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  resourceLimits: {},
  threadId: 0,
  threadName: "",
  workerData: null,
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  Worker,
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  receiveMessageOnPort,
  markAsUncloneable: marking(marked.uncloneable),
  markAsUntransferable: marking(marked.untransferable),
  isMarkedAsUntransferable: (value: object) => marked.untransferable.has(value),
  getEnvironmentData: (key: unknown) => environment.get(key),
  setEnvironmentData(key: unknown, value?: unknown): void {
    if (value === undefined) environment.delete(key);
    else environment.set(key, value);
  },
  ...unavailable("worker_threads", ["moveMessagePortToContext", "postMessageToThread"]),
};
