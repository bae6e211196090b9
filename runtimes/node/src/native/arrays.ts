import { binding } from "./binding";

export const arrays = binding<{
  compare(left: Uint8Array, right: Uint8Array): -1 | 0 | 1;
  /** Tries the positions `from`, `from + step`…; `step` may be negative. */
  find(haystack: Uint8Array, needle: Uint8Array, from: number, step: number): number;
  /** Reverses each run of `size` bytes. */
  swap(target: Uint8Array, size: number): void;
}>("arrays");
