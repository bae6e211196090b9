// What the package undici needs of the runtime when it loads.

/** Where the package undici keeps its global dispatcher: before its version 8, and from then on. */
export const GLOBAL_DISPATCHERS = [
  Symbol.for("undici.globalDispatcher.1"),
  Symbol.for("undici.globalDispatcher.2"),
] as const;

/** Before version 7 it compiles its WebAssembly parser at once, and handles no failure. Our dispatcher needs no parser. */
export function isAboutUndicisParser(reason: unknown): boolean {
  return reason instanceof ReferenceError && /WebAssembly[^]*\blazyllhttp\b/.test(reason.stack ?? "");
}
