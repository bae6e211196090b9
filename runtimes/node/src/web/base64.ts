// `atob` and `btoa` are the engine's, with Node's errors.

import { DOMException } from "./dom-exception";
import { requireArguments } from "./interfaces";

const engine = { atob: globalThis.atob, btoa: globalThis.btoa };
const ONLY_BASE64_CHARACTERS = /^[A-Za-z\d+/\t\n\f\r ]*$/;

export function atob(input: unknown): string {
  requireArguments(arguments.length, "input");
  const text = `${input}`;
  try {
    return engine.atob(text);
  } catch {
    const isCutOff = ONLY_BASE64_CHARACTERS.test(text);
    throw new DOMException(
      isCutOff ? "The string to be decoded is not correctly encoded." : "Invalid character",
      "InvalidCharacterError",
    );
  }
}

export function btoa(input: unknown): string {
  requireArguments(arguments.length, "input");
  const text = `${input}`;
  try {
    return engine.btoa(text);
  } catch {
    throw new DOMException("Invalid character", "InvalidCharacterError");
  }
}
