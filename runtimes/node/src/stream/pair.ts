import Stream from "readable-stream/lib/stream.js";
import type { Duplex, DuplexOptions } from "node:stream";

import { nextTick } from "../loop/tasks";

/** Two streams, each of which reads what is written to the other. */
export function duplexPair(options?: DuplexOptions): Duplex[] {
  const waitingWriters: ((() => void) | undefined)[] = [];
  const sides: Duplex[] = [0, 1].map(
    (own) =>
      new Stream.Duplex({
        ...options,
        read() {
          const writer = waitingWriters[own];
          waitingWriters[own] = undefined;
          writer?.();
        },
        write(chunk, _encoding, done) {
          if (chunk.length === 0) return nextTick(done);
          waitingWriters[1 - own] = done;
          sides[1 - own]!.push(chunk);
        },
        final(done) {
          sides[1 - own]!.on("end", done).push(null);
        },
      }),
  );
  return sides;
}
