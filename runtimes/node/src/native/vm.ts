import { binding } from "./binding";

export type RunScript = (text: string, filename: string, onlyChecks?: boolean) => unknown;

export const vm = binding<{
  runScript: RunScript;
  newContext(): RunScript;
  /** Gives whether `work` was stopped because `isLate` said so. */
  runUntil(work: () => void, isLate: () => boolean): boolean;
}>("vm");
