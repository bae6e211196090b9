import { binding } from "./binding";

export const system = binding<{
  /** Of a clock that starts with the instance and never goes back. */
  nanoseconds(): number;
  random(): number;
  fillRandom(bytes: Uint8Array): void;
  /** Names and values, in turn. */
  environment(): string[];
  /** The module's name, and then the config's `args`. */
  arguments(): string[];
  exit(status: number): never;
}>("system");
