/** Keys may come from a tool's arguments, so there can be any number of them. */
const MAX_ENTRIES = 64;

/** Remembers values by key, and starts afresh when it is full. */
export class Cache<Value> {
  #values = new Map<string, Value>();

  get(key: string, make: () => Value): Value {
    let value = this.#values.get(key);
    if (value === undefined) {
      value = make();
      if (this.#values.size === MAX_ENTRIES) this.#values.clear();
      this.#values.set(key, value);
    }
    return value;
  }

  /**
   * Remembers what `make` gives for a formatter's arguments, if they are plain enough to be told apart by their text.
   */
  ifPlain(locales: unknown, options: unknown, make: () => Value): Value {
    if (locales !== undefined && typeof locales !== "string") return make();
    let key = locales === undefined ? "" : `=${locales}`;
    if (options === undefined) return this.get(key, make);
    if (options === null || Object.getPrototypeOf(options) !== Object.prototype) return make();
    for (const name in options) {
      const value = (options as Record<string, unknown>)[name];
      const type = typeof value;
      if (type !== "string" && type !== "number" && type !== "boolean" && type !== "undefined") return make();
      key += `\0${name}\0${type}\0${value as string}`;
    }
    return this.get(key, make);
  }
}
