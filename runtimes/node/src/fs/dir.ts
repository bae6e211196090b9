import { codedError, validateFunction } from "../errors";
import { type Callback, type Encoding, toOptions, toPath } from "./arguments";
import { type Dirent, entriesOf } from "./folders";
import { complete, promised } from "./later";

/** The host lists a folder all at once, so this holds no handle. */
export class Dir {
  readonly #path: unknown;
  #entries: Iterator<Dirent, undefined> | undefined;

  constructor(entries: Dirent[], path: unknown) {
    this.#entries = entries.values();
    this.#path = path;
  }

  get path(): unknown {
    return this.#path;
  }

  readSync(): Dirent | null {
    return this.#open().next().value ?? null;
  }

  closeSync(): void {
    this.#open();
    this.#entries = undefined;
  }

  read(callback?: Callback): Promise<Dirent | null> | void {
    if (callback === undefined) return promised(() => this.readSync());
    validateFunction(callback, "callback");
    this.#open();
    complete(callback, () => [this.readSync()]);
  }

  close(callback?: Callback): Promise<void> | void {
    if (callback === undefined) return promised(() => this.closeSync());
    validateFunction(callback, "callback");
    complete(callback, () => (this.closeSync(), []));
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#entries) await this.close();
  }

  #open(): Iterator<Dirent, undefined> {
    if (!this.#entries) throw codedError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }
}

export function opendirSync(path: unknown, options?: unknown): Dir {
  const name = toPath(path);
  const { encoding, recursive } = toOptions<{ encoding?: Encoding; recursive?: boolean }>(options);
  const entries = entriesOf(name, { encoding, recursive, withFileTypes: true }, "opendir");
  return new Dir(entries as Dirent[], path instanceof Uint8Array ? path : name);
}
