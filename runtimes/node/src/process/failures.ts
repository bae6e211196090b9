// What becomes of an exception that nothing catches, and of a rejection that nothing handles.

import { isAboutUndicisParser } from "../fetch/undici";
import { codedError, invalidArgType } from "../errors";
import { type Context, context } from "../loop/context";
import { handleFailuresWith } from "../loop/tasks";
import { io } from "../native/io";
import { promises } from "../native/promises";
import { system } from "../native/system";
import { inspect } from "../util/inspect";
import { emitter } from "./emitter";
import { announceExit, exiting } from "./exit";

const STATUS_UNCAUGHT = 1;
const STATUS_HANDLER_FAILED = 7;

const unhandled = new Map<Promise<unknown>, [reason: unknown, Context]>();
const reported = new WeakSet<Promise<unknown>>();
const handledLate: Promise<unknown>[] = [];

let capture: ((error: unknown) => void) | null = null;

export const capturing = {
  hasUncaughtExceptionCaptureCallback: () => capture !== null,

  setUncaughtExceptionCaptureCallback(callback: typeof capture): void {
    if (callback !== null && typeof callback !== "function") throw invalidArgType("fn", ["Function", "null"], callback);
    if (callback && capture) {
      const message =
        "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
      throw codedError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
    }
    capture = callback;
  },
};

promises.trackRejections((promise, reason, isHandled) => {
  if (!isHandled) unhandled.set(promise, [reason, context.current]);
  else if (!unhandled.delete(promise) && reported.delete(promise)) handledLate.push(promise);
});

function print(error: unknown): void {
  try {
    io.writeStandard(2, `${typeof error === "string" ? error : inspect(error)}\n`);
  } catch {
    io.writeStandard(2, "an error that cannot be printed\n");
  }
}

export function uncaught(error: unknown, origin = "uncaughtException"): void {
  try {
    emitter.emit("uncaughtExceptionMonitor", error, origin);
    if (capture) return capture(error);
    if (emitter.emit("uncaughtException", error, origin)) return;
  } catch (inHandler) {
    print(inHandler);
    system.exit(STATUS_HANDLER_FAILED);
  }
  exiting.exitCode = STATUS_UNCAUGHT;
  try {
    announceExit();
  } finally {
    print(error);
    system.exit(exiting.exitCode ?? STATUS_UNCAUGHT);
  }
}

function asError(reason: unknown): unknown {
  if (typeof reason === "object" && reason !== null && "stack" in reason) return reason;
  const shown = typeof reason === "string" ? reason : inspect(reason);
  const message =
    "This error originated either by throwing inside of an async function without a catch block, " +
    "or by rejecting a promise which was not handled with .catch(). " +
    `The promise rejected with the reason "${shown}".`;
  return Object.assign(new Error(message), { code: "ERR_UNHANDLED_REJECTION", name: "UnhandledPromiseRejection" });
}

function reportRejections(): boolean {
  if (unhandled.size === 0 && handledLate.length === 0) return false;
  for (const promise of handledLate.splice(0)) emitter.emit("rejectionHandled", promise);
  for (const [promise, [reason, rejectedIn]] of [...unhandled]) {
    if (!unhandled.delete(promise) || isAboutUndicisParser(reason)) continue;
    reported.add(promise);
    context.current = rejectedIn;
    if (!emitter.emit("unhandledRejection", reason, promise)) uncaught(asError(reason), "unhandledRejection");
  }
  return true;
}

handleFailuresWith({ uncaught, reportRejections });
