// fs.watchFile, which polls in Node too.

import EventEmitter from "node:events";
import { validateFunction, validateUint32 } from "../errors";
import { defer, nextTick } from "../loop";
import { resolve } from "../path/posix";
import { toPath } from "./arguments";
import { factsOfPath, inventedFacts, type Stats, toStats } from "./stats";

const DEFAULT_INTERVAL_MS = 5007;
const COMPARED = ["ino", "size", "mode", "mtimeMs"] as const;

interface Polling {
  interval?: number;
  persistent?: boolean;
  bigint?: boolean;
}

const watchers = new Map<string, StatWatcher>();

/** A missing file has zeros. */
function look(path: string, isBigInt?: boolean): Stats {
  const facts = factsOfPath(path, true);
  if (typeof facts !== "number") return toStats(facts, isBigInt);
  const zeros = toStats(inventedFacts(0, ""), isBigInt);
  for (const field of Object.keys(zeros)) Reflect.set(zeros, field, isBigInt ? 0n : 0);
  return zeros;
}

class StatWatcher extends EventEmitter {
  readonly #timer: NodeJS.Timeout;

  constructor(path: string, { interval = DEFAULT_INTERVAL_MS, persistent = true, bigint }: Polling) {
    super();
    validateUint32(interval, "interval");
    let known = look(path, bigint);
    if (!known.ino) defer(() => this.emit("change", known, known));
    this.#timer = setInterval(() => {
      const previous = known;
      known = look(path, bigint);
      if (COMPARED.some((field) => known[field] !== previous[field])) this.emit("change", known, previous);
    }, interval);
    if (!persistent) this.unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    nextTick(() => this.emit("stop"));
  }

  ref(): this {
    return (this.#timer.ref(), this);
  }

  unref(): this {
    return (this.#timer.unref(), this);
  }
}

export function watchFile(path: unknown, options?: unknown, listener?: unknown): StatWatcher {
  const name = resolve(toPath(path));
  if (typeof options !== "object" || options === null) [options, listener] = [{}, options];
  validateFunction(listener, "listener");
  if (!watchers.has(name)) watchers.set(name, new StatWatcher(name, options as Polling));
  return watchers.get(name)!.on("change", listener as () => void);
}

export function unwatchFile(path: unknown, listener?: unknown): void {
  const name = resolve(toPath(path));
  const watcher = watchers.get(name);
  if (typeof listener === "function") watcher?.off("change", listener as () => void);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") !== 0) return;
  watcher.stop();
  watchers.delete(name);
}
