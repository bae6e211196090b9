// The standard streams as descriptors, for `fs` and for the streams beside this file.

import { io } from "../native/io";

let pollable: number | undefined;

export function stdinPollable(): number {
  return (pollable ??= io.subscribeInput(io.stdin()));
}

/** What has arrived, which may be nothing, or null at the end. */
export function readAvailable(maxBytes: number): Uint8Array<ArrayBuffer> | null {
  const bytes = io.read(io.stdin(), maxBytes);
  return typeof bytes === "number" ? null : bytes;
}

/** Waits for at least one byte. Gives none at the end. */
export function readStdin(maxBytes: number): Uint8Array<ArrayBuffer> {
  for (;;) {
    const bytes = readAvailable(maxBytes);
    if (!bytes || bytes.length > 0 || maxBytes === 0) return bytes ?? new Uint8Array();
    io.block(stdinPollable());
  }
}

export const writeStandard = io.writeStandard;
