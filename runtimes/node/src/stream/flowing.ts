// A short way past `push`, whose bookkeeping costs a small call as much as its JSON does.

import type { Readable } from "node:stream";

/** readable-stream's own fields. */
interface State {
  flowing: boolean | null;
  length: number;
  awaitDrainWriters: unknown;
  decoder: { write(chunk: Buffer): string } | null;
  dataEmitted: boolean;
}

type Stream = Readable & { _readableState?: State };

/** Whether a chunk that arrives now goes straight to the `data` listeners. */
export function isFlowingFreely(stream: Stream): boolean {
  const { flowing, length, awaitDrainWriters } = stream._readableState!;
  return flowing === true && length === 0 && awaitDrainWriters === null && stream.listenerCount("data") > 0;
}

/** Unlike after `push`, the stream still awaits a chunk, and will not call `_read` for the next. */
export function emitData(stream: Stream, chunk: Buffer): void {
  const state = stream._readableState!;
  const data = state.decoder ? state.decoder.write(chunk) : chunk;
  state.dataEmitted = true;
  if (data.length > 0) stream.emit("data", data);
}
