import { system } from "../native/system";

const NANOSECONDS_PER_MS = 1e6;

/** Milliseconds since the instance began. */
export function now(): number {
  return system.nanoseconds() / NANOSECONDS_PER_MS;
}
