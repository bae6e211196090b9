// `Intl`, and the methods that depend on a locale. Their code is evaluated, and their data read, at the first use.

import { lazyGlobals } from "../globals";
import type { Compare } from "../native/collate";
import { defineMethods } from "../time/methods";

const { getTime } = Date.prototype;

function lazy<Module>(load: () => Module): () => Module {
  let module: Module | undefined;
  return () => (module ??= load());
}

const dates = lazy(() => require("../intl/date-time-format") as typeof import("../intl/date-time-format"));
const numbers = lazy(() => require("../intl/number-format") as typeof import("../intl/number-format"));
const collator = lazy(() => require("../intl/collator") as typeof import("../intl/collator"));
const casing = lazy(() => require("../intl/casing") as typeof import("../intl/casing"));

function textOf(value: unknown, method: string): string {
  if (value === undefined || value === null)
    throw new TypeError(`String.prototype.${method} called on null or undefined`);
  return `${value as string}`;
}

lazyGlobals({ Intl: () => (require("../intl/index") as typeof import("../intl/index")).Intl });

const PURPOSES = { toLocaleString: "all", toLocaleDateString: "date", toLocaleTimeString: "time" } as const;
for (const [name, purpose] of Object.entries(PURPOSES)) {
  const caller = `Date.prototype.${name}`;
  defineMethods(Date.prototype, {
    [name](this: Date, locales: unknown = undefined, options?: unknown) {
      const time = getTime.call(this);
      return Number.isNaN(time) ? "Invalid Date" : dates().dateText(time, locales, options, purpose, caller);
    },
  });
}

for (const { prototype, name } of [Number, BigInt]) {
  const [valueOf, caller] = [prototype.valueOf as () => number, `${name}.prototype.toLocaleString`];
  defineMethods(prototype, {
    toLocaleString(this: unknown, locales: unknown = undefined, options?: unknown) {
      return numbers().numberText(valueOf.call(this), locales, options, caller);
    },
  });
}

/** An array that holds itself reads as empty there. */
const joining = new Set<object>();
for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype) as object]) {
  defineMethods(prototype, {
    toLocaleString(this: ArrayLike<number | undefined>, locales: string | undefined = undefined, options?: object) {
      if (joining.has(this)) return "";
      joining.add(this);
      try {
        return Array.from({ length: this.length }, (_, index) => this[index]?.toLocaleString(locales, options)).join();
      } finally {
        joining.delete(this);
      }
    },
  });
}

/** A sort asks for the same locale thousands of times in a row. */
let lastLocale: unknown;
let lastCompare: Compare | undefined;

defineMethods(String.prototype, {
  localeCompare(this: unknown, other: unknown, locales: unknown = undefined, options?: unknown) {
    const text = typeof this === "string" ? this : textOf(this, "localeCompare");
    if (options !== undefined || typeof locales === "object")
      return collator().comparerFor(locales, options)(text, other);
    if (!lastCompare || locales !== lastLocale) {
      lastCompare = collator().comparerFor(locales, undefined);
      lastLocale = locales;
    }
    return lastCompare(text, other);
  },
  toLocaleLowerCase(this: unknown, locales: unknown = undefined) {
    return casing().lowerCase(textOf(this, "toLocaleLowerCase"), locales);
  },
  toLocaleUpperCase(this: unknown, locales: unknown = undefined) {
    return casing().upperCase(textOf(this, "toLocaleUpperCase"), locales);
  },
});
