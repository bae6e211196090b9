// fs.watch. WASI tells of no changes, so they are found by looking again and again.

import EventEmitter, { on } from "node:events";
import { abortError, validateFunction } from "../errors";
import { nextTick } from "../loop";
import { lastName, resolve } from "../path/posix";
import { encodeName, type Options, toOptions, toPath } from "./arguments";
import { constants } from "./constants";
import { check } from "./failures";
import { list } from "./folders";
import { childOf } from "./mounts";
import { found, kindOf } from "./resolve";

const { S_IFDIR } = constants;
const MIN_INTERVAL_MS = 100;
/** A large tree is looked at less often, so that looking takes one part in this many. */
const LOOKING_SHARE = 20;

interface Watching extends Options {
  persistent?: boolean;
  recursive?: boolean;
}

/** For each name, what changes when its file does. */
type Survey = Map<string, string>;

function survey(path: string, name: string, depth: number, into: Survey, isTop = false): Survey {
  const kind = kindOf(path, isTop);
  if (kind < 0) return into;
  // A folder's own time changes with its entries, which are reported themselves.
  into.set(
    isTop ? lastName(path) + (kind === S_IFDIR ? "/" : "") : name,
    kind === S_IFDIR ? "" : `${found[1]} ${found[4]} ${found[5]}`,
  );
  const entries = kind === S_IFDIR && depth > 0 ? list(path) : -1;
  if (typeof entries === "number") return into;
  for (const entry of entries.keys()) survey(childOf(path, entry), isTop ? entry : `${name}/${entry}`, depth - 1, into);
  return into;
}

class FSWatcher extends EventEmitter {
  readonly #path: string;
  readonly #options: Watching;
  #known: Survey;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, options: Watching) {
    super();
    [this.#path, this.#options] = [path, options];
    this.#known = this.#survey();
    this.#schedule(0, options.persistent ?? true);
  }

  close(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    nextTick(() => this.emit("close"));
  }

  ref(): this {
    return (this.#timer?.ref(), this);
  }

  unref(): this {
    return (this.#timer?.unref(), this);
  }

  #survey(): Survey {
    return survey(this.#path, "", this.#options.recursive ? Infinity : 1, new Map(), true);
  }

  #schedule(tookMs: number, isReferenced: boolean): void {
    this.#timer = setTimeout(() => this.#compare(), Math.max(MIN_INTERVAL_MS, tookMs * LOOKING_SHARE));
    if (!isReferenced) this.#timer.unref();
  }

  #compare(): void {
    const [began, before, now] = [performance.now(), this.#known, this.#survey()];
    this.#known = now;
    this.#schedule(performance.now() - began, this.#timer!.hasRef());
    for (const name of before.keys()) if (!now.has(name)) this.#report("rename", name);
    for (const [name, state] of now) {
      if (!before.has(name)) this.#report("rename", name);
      // A new file with something in it was written to as well.
      if (before.has(name) ? before.get(name) !== state : /^[1-9]/.test(state)) this.#report("change", name);
    }
  }

  #report(event: string, name: string): void {
    if (this.#timer) this.emit("change", event, encodeName(name.replace(/\/$/, ""), this.#options.encoding));
  }
}

export function watch(path: unknown, options?: unknown, listener?: unknown): FSWatcher {
  if (typeof options === "function") listener = options;
  const [name, chosen] = [toPath(path, "filename"), toOptions<Watching>(options)];
  check(kindOf(name, true), "watch", name);
  if (listener) validateFunction(listener, "listener");
  const watcher = new FSWatcher(resolve(name), chosen);
  if (listener) watcher.on("change", listener as () => void);
  const { signal } = chosen;
  const close = () => watcher.close();
  if (signal?.aborted) nextTick(close);
  signal?.addEventListener("abort", close);
  return watcher.once("close", () => signal?.removeEventListener("abort", close));
}

export async function* changesOf(path: unknown, options?: unknown) {
  const { signal } = toOptions(options);
  if (signal?.aborted) throw abortError(signal);
  const watcher = watch(path, options);
  try {
    for await (const [eventType, filename] of on(watcher, "change", { signal }) as AsyncIterable<unknown[]>) {
      yield Object.setPrototypeOf({ eventType, filename }, null) as object;
    }
  } finally {
    watcher.close();
  }
}
