import { invalidArgType, validateInteger } from "../errors";
import { system } from "../native/system";
import { emitter } from "./emitter";

let exitCode: number | undefined;
let isExiting = false;

export const exiting = {
  get exitCode(): number | undefined {
    return exitCode;
  },

  set exitCode(code: unknown) {
    if (code === undefined || code === null) {
      exitCode = undefined;
      return;
    }
    const number = typeof code === "string" && code !== "" ? Number(code) : code;
    if (Number.isNaN(number) && number !== code) throw invalidArgType("code", "number", code);
    validateInteger(number, "code");
    exitCode = number;
  },

  get _exiting(): boolean {
    return isExiting;
  },

  exit(code?: unknown): never {
    if (code !== undefined) exiting.exitCode = code;
    announceExit();
    // Through `process`, where packages such as signal-exit wrap it.
    return (emitter as unknown as { reallyExit(code: number): never }).reallyExit(exitCode ?? 0);
  },

  reallyExit: (code: number): never => system.exit(code),
};

export function announceExit(): void {
  if (isExiting) return;
  isExiting = true;
  emitter.emit("exit", exitCode ?? 0);
}
