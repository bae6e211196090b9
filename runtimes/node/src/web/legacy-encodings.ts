// The encodings of the WHATWG standard that are not Unicode's, such as windows-1252, GBK and Shift_JIS.

import type { Decode } from "./text";

const UNKNOWN_TO_NODE = ["replacement", "x-user-defined"];

/** The package would hand its work back to a global TextDecoder that it finds as it loads. */
function loadPackage(): typeof import("@exodus/bytes/encoding.js") {
  const { TextDecoder } = globalThis;
  Object.assign(globalThis, { TextDecoder: undefined });
  try {
    return require("@exodus/bytes/encoding.js");
  } finally {
    Object.assign(globalThis, { TextDecoder });
  }
}

const { normalizeEncoding, TextDecoder } = loadPackage();

export function nameOf(label: string): string | undefined {
  const name = normalizeEncoding(label);
  return name && !UNKNOWN_TO_NODE.includes(name) ? name : undefined;
}

export function decoderFor(name: string, fatal: boolean): Decode {
  const decoder = new TextDecoder(name, { fatal });
  return (piece, isLast) => {
    try {
      return decoder.decode(piece, { stream: !isLast });
    } catch (error) {
      if (fatal && error instanceof TypeError) return undefined;
      throw error;
    }
  };
}
