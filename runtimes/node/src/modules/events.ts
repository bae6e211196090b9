import { invalidArgType, validateBoolean, validateNumber } from "../errors";
import { captureRejectionSymbol, capturing, EventEmitter, errorMonitor, limits } from "../events/emitter";
import { addAbortListener, iterate, type IterationOptions, once } from "../events/waiting";
import { EventTarget, stateOf } from "../web/event-target";

type Source = NodeJS.EventEmitter | EventTarget;

const notASource = (name: string, value: unknown) => invalidArgType(name, ["EventEmitter", "EventTarget"], value);

const functions = {
  addAbortListener,
  once,
  on: (source: NodeJS.ReadableStream, name: string | symbol, options: IterationOptions = {}) =>
    iterate(source, name, options, false),
  getEventListeners(source: Source, name: string): unknown[] {
    if (source instanceof EventTarget)
      return (stateOf(source).listeners.get(name) ?? []).map(({ callback }) => callback);
    if (typeof source?.listeners !== "function") throw notASource("emitter", source);
    return source.listeners(name);
  },
  getMaxListeners(source: Source): number {
    if (source instanceof EventTarget) return stateOf(source).maxListeners;
    if (typeof source?.getMaxListeners !== "function") throw notASource("emitter", source);
    return source.getMaxListeners();
  },
  setMaxListeners(count = limits.defaultMaxListeners, ...sources: Source[]): void {
    validateNumber(count, "setMaxListeners", 0);
    if (sources.length === 0) limits.defaultMaxListeners = count;
    for (const source of sources) {
      if (source instanceof EventTarget) stateOf(source).maxListeners = count;
      else if (typeof source?.setMaxListeners === "function") source.setMaxListeners(count);
      else throw notASource("eventTargets", source);
    }
  },
  listenerCount(source: Source, name: string): number {
    return "listenerCount" in source ? source.listenerCount(name) : functions.getEventListeners(source, name).length;
  },
};

const settings = {
  get captureRejections(): boolean {
    return EventEmitter.prototype[capturing];
  },
  set captureRejections(value) {
    validateBoolean(value, "EventEmitter.captureRejections");
    EventEmitter.prototype[capturing] = value;
  },
  get defaultMaxListeners() {
    return limits.defaultMaxListeners;
  },
  set defaultMaxListeners(count) {
    validateNumber(count, "defaultMaxListeners", 0);
    limits.defaultMaxListeners = count;
  },
  get EventEmitterAsyncResource() {
    return (require("../events/async-resource") as typeof import("../events/async-resource")).EventEmitterAsyncResource;
  },
};

Object.assign(EventEmitter, functions, { EventEmitter, usingDomains: false, captureRejectionSymbol, errorMonitor });
Object.defineProperties(EventEmitter, Object.getOwnPropertyDescriptors(settings));

export default EventEmitter as unknown as typeof import("node:events");
