// Checked by `tsc` and never run: what TypeScript infers from a parameter list, and what it refuses.

import { tool } from "executa";

import type * as implementation from "../src/index.js";

type Same<A, B> = [A, B] extends [B, A] ? true : false;

export const exportsMatch: Same<keyof typeof implementation, keyof typeof import("executa")> = true;

tool({
  name: "inferred",
  description: "",
  parameters: [
    { name: "text", type: "string", description: "" },
    { name: "unit", type: "string", description: "", enum: ["c", "f"], default: "c" },
    { name: "sizes", type: "array", items: "integer", description: "", required: false },
  ],
  run(args) {
    const same: Same<typeof args, { text: string; unit: "c" | "f"; sizes?: number[] }> = true;
    // @ts-expect-error: it is not declared.
    return [same, args.other];
  },
});

tool({
  name: "refused",
  description: "",
  parameters: [
    // @ts-expect-error: Anna has no such type.
    { name: "a", type: "date", description: "" },
    // @ts-expect-error: an array needs `items`.
    { name: "b", type: "array", description: "" },
    // @ts-expect-error: the default has another type.
    { name: "c", type: "integer", description: "", default: "1" },
  ],
  run() {},
});
