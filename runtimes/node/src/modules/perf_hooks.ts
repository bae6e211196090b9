import { missingArgs } from "../errors";
import { now } from "../loop/clock";
import { unavailable } from "../unavailable";

type Point = string | number;

interface Span {
  start?: Point;
  end?: Point;
  duration?: number;
  detail?: unknown;
}

class PerformanceEntry {
  constructor(
    readonly name: string,
    readonly entryType: string,
    readonly startTime: number,
    readonly duration: number,
    readonly detail: unknown,
  ) {}

  toJSON(): object {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options?: { startTime?: number; detail?: unknown }) {
    super(String(name), "mark", options?.startTime ?? now(), 0, structuredClone(options?.detail ?? null));
  }
}

class PerformanceMeasure extends PerformanceEntry {}

class EntryList {
  protected entries: PerformanceEntry[] = [];

  constructor(entries: PerformanceEntry[]) {
    Object.defineProperty(this, "entries", { value: entries, enumerable: false });
  }

  getEntries(): PerformanceEntry[] {
    return this.entries.toSorted((one, other) => one.startTime - other.startTime);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return this.getEntries().filter(({ entryType }) => entryType === type);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    const entries = type === undefined ? this.getEntries() : this.getEntriesByType(type);
    return entries.filter((entry) => entry.name === name);
  }
}

const observers = new Set<PerformanceObserver>();

class PerformanceObserver {
  static readonly supportedEntryTypes = ["mark", "measure"];
  readonly #types = new Set<string | undefined>();
  readonly #callback: (list: EntryList, observer: PerformanceObserver) => void;
  #records: PerformanceEntry[] = [];

  constructor(callback: (list: EntryList, observer: PerformanceObserver) => void) {
    this.#callback = callback;
  }

  static tell(entry: PerformanceEntry): void {
    for (const observer of observers) {
      if (!observer.#types.has(entry.entryType) || observer.#records.push(entry) > 1) continue;
      setImmediate(() => observer.#callback(new EntryList(observer.takeRecords()), observer));
    }
  }

  observe({ type, entryTypes = [] }: { type?: string; entryTypes?: string[] }): void {
    for (const one of [type, ...entryTypes]) this.#types.add(one);
    observers.add(this);
  }

  disconnect(): void {
    observers.delete(this);
    this.#types.clear();
  }

  takeRecords(): PerformanceEntry[] {
    return this.#records.splice(0);
  }
}

class Performance extends EntryList {
  readonly #timeOrigin = Date.now() - now();

  get timeOrigin(): number {
    return this.#timeOrigin;
  }

  now(): number {
    return now();
  }

  mark(name?: string, options?: { startTime?: number; detail?: unknown }): PerformanceEntry {
    if (name === undefined) throw missingArgs("name");
    return this.#add(new PerformanceMark(name, options));
  }

  measure(name: string, from?: Point | Span, to?: Point): PerformanceEntry {
    const span: Span = typeof from === "object" ? from : { start: from, end: to };
    const { duration, detail = null } = span;
    let [start, end] = [this.#timeOf(span.start), this.#timeOf(span.end)];
    end ??= start !== undefined && duration !== undefined ? start + duration : now();
    start ??= duration === undefined ? 0 : end - duration;
    return this.#add(new PerformanceMeasure(name, "measure", start, end - start, structuredClone(detail)));
  }

  /** The package undici calls it after each request. Entries of that type are not kept. */
  markResourceTiming(): void {}

  clearMarks(name?: string): void {
    this.#clear("mark", name);
  }

  clearMeasures(name?: string): void {
    this.#clear("measure", name);
  }

  toJSON(): object {
    return { timeOrigin: this.timeOrigin };
  }

  #add(entry: PerformanceEntry): PerformanceEntry {
    this.entries.push(entry);
    PerformanceObserver.tell(entry);
    return entry;
  }

  #clear(type: string, name: string | undefined): void {
    const goes = (entry: PerformanceEntry) => entry.entryType === type && entry.name === (name ?? entry.name);
    this.entries = this.entries.filter((entry) => !goes(entry));
  }

  #timeOf(point: Point | undefined): number | undefined {
    if (typeof point !== "string") return point;
    const mark = this.entries.findLast(({ name, entryType }) => name === point && entryType === "mark");
    if (mark) return mark.startTime;
    throw new DOMException(`The "${point}" performance mark has not been set`, "SyntaxError");
  }
}

export default {
  performance: new Performance([]),
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList: EntryList,
  ...unavailable("perf_hooks", ["createHistogram", "monitorEventLoopDelay"]),
};
