// Says in the log, once, what the sandbox did not let a program do.

import { io } from "./native/io";

/** A program that tries endless different things must not fill its memory with them. */
const MAX_REMEMBERED = 256;

const logged = new Set<string>();

/** Gives the error to throw. A program may catch it, so the author is told here. */
export function refuse(what: string, remedy = "", code = "ENOTSUP"): Error & { code: string } {
  const message = `the sandbox does not allow ${what}${remedy && `; ${remedy}`}`;
  if (!logged.has(message) && logged.size < MAX_REMEMBERED) {
    logged.add(message);
    io.writeStandard(2, `${message}\n`);
  }
  return Object.assign(new Error(message), { code });
}
