// What componentize-js builds: the export `wasi:cli/run`, which starts the program.

import { getArguments, getEnvironment } from "wasi:cli/environment@0.2.0";

import { supportUnicodeProperties } from "./unicode.js";

// @ts-expect-error: build.mjs defines it.
supportUnicodeProperties(EXECUTA_UNICODE_PROPERTIES); // eslint-disable-line no-undef

export const run = {
  async run() {
    // The parts of Node's `process` that portable packages read.
    const env = Object.fromEntries(getEnvironment());
    Reflect.set(globalThis, "process", { env, argv: ["js", ...getArguments()] });
    try {
      // Imported late, or its top level would run during the build and keep that day's values.
      // @ts-expect-error: build.mjs points this name at the program.
      await import("executa:program");
      await Reflect.get(globalThis, Symbol.for("executa.serving"));
    } catch (error) {
      console.error(error instanceof Error ? `${error}\n${error.stack}` : error);
      // The bindings turn this, and only this, into a failing exit status.
      throw Object.assign(new Error("the program failed"), { payload: undefined });
    }
  },
};
