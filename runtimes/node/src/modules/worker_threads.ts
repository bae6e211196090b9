import EventEmitter from "node:events";
import { refuse } from "../refusals";
import { unavailable } from "../unavailable";

const environment = new Map<unknown, unknown>();

class Worker extends EventEmitter {
  /** Node throws this code too when it cannot start a thread. */
  constructor() {
    throw refuse("a worker thread", "do the work on the main thread", "ERR_WORKER_INIT_FAILED");
    super();
  }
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
  getEnvironmentData: (key: unknown) => environment.get(key),
  setEnvironmentData(key: unknown, value?: unknown): void {
    if (value === undefined) environment.delete(key);
    else environment.set(key, value);
  },
  ...unavailable("worker_threads", ["moveMessagePortToContext", "postMessageToThread"]),
};
