import type { Field } from "../http/syntax";

/** What a `Headers` holds. Its callers pass valid names and values. */
export class HeaderList {
  isImmutable = false;
  /** By lower-case name: the name as first written, and the values joined. */
  #fields = new Map<string, Field>();
  #cookies: string[] = [];
  #sorted: Field[] | null = null;

  static of(fields: Iterable<Field>): HeaderList {
    const list = new HeaderList();
    for (const [name, value] of fields) list.append(name, value);
    return list;
  }

  get(name: string): string | null {
    return this.#fields.get(name.toLowerCase())?.[1] ?? null;
  }

  set(name: string, value: string): void {
    const key = name.toLowerCase();
    this.#fields.set(key, [name, value]);
    if (key === "set-cookie") this.#cookies = [value];
    this.#sorted = null;
  }

  setDefault(name: string, value: string): void {
    if (this.get(name) === null) this.set(name, value);
  }

  append(name: string, value: string): void {
    const key = name.toLowerCase();
    const old = this.#fields.get(key);
    this.#fields.set(key, old ? [old[0], `${old[1]}${key === "cookie" ? "; " : ", "}${value}`] : [name, value]);
    if (key === "set-cookie") this.#cookies.push(value);
    this.#sorted = null;
  }

  delete(name: string): void {
    const key = name.toLowerCase();
    this.#fields.delete(key);
    if (key === "set-cookie") this.#cookies = [];
    this.#sorted = null;
  }

  cookies(): string[] {
    return [...this.#cookies];
  }

  asWritten(): Field[] {
    return [...this.#fields.values()];
  }

  /** In the order of iteration, where each cookie is a field of its own. */
  sorted(): Field[] {
    return (this.#sorted ??= [...this.#fields.keys()].sort().flatMap((key) => {
      const values = key === "set-cookie" ? this.#cookies : [this.get(key) as string];
      return values.map((value): Field => [key, value]);
    }));
  }

  /** The copy can be changed. */
  copy(): HeaderList {
    const copy = new HeaderList();
    copy.#fields = new Map(this.#fields);
    copy.#cookies = this.cookies();
    return copy;
  }
}
