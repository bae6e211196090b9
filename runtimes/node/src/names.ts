// The bundler calls a function `Readable2` or `_URL` where its name is taken, and programs can see that.

/** Gives each function among the values the name of its key, if it had that before bundling. */
export function restoreNames<Holder extends object>(holder: Holder): Holder {
  for (const key of Object.keys(holder)) {
    const value: unknown = Object.getOwnPropertyDescriptor(holder, key)?.value;
    if (typeof value !== "function" || value.name === key) continue;
    if (value.name.replace(/^_|\d+$/g, "") === key) Object.defineProperty(value, "name", { value: key });
  }
  return holder;
}
