import { binding } from "./binding";

/** Rules are the bytes of a `Float64Array`, laid out as in native/zone.c. */
export const zone = binding<{
  /** `find` is called when local time is first needed, and again after `forgetLocal`. */
  findLocalWith(find: () => Uint8Array): void;
  forgetLocal(): void;
  /** Twice the offset in seconds, plus one during daylight saving time. */
  stateAt(rules: Uint8Array, time: number): number;
}>("zone");
