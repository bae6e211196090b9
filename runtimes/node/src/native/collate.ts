import { binding } from "./binding";

export type Compare = (a: unknown, b: unknown) => number;

export const collate = binding<{
  /** The tables and flags are as in native/collate.c. `decompose` gives a value's text in the form NFD. */
  comparer(root: Uint8Array, locale: Uint8Array, flags: number, decompose: (value: unknown) => string): Compare;
}>("collate");
