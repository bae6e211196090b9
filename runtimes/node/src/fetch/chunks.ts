// Bodies move as `Chunks`. A web stream costs far more, so one is made only for a program that asks.

import { Buffer } from "node:buffer";

export interface Chunks {
  /** Null at the end. Call it again only once it has settled, and leave the chunk unchanged. */
  read(): Promise<Uint8Array | null>;
  cancel(reason?: unknown): void;
}

/** A piece of a body that can be sent again. */
export type Part = Uint8Array | Blob;

const ignore = () => {};

export function chunksOfParts(parts: readonly Part[]): Chunks {
  async function* contents() {
    for (const part of parts) {
      if (part instanceof Uint8Array) yield part;
      else if (part instanceof Blob || !(part as Blob).stream) yield new Uint8Array(await part.arrayBuffer());
      else yield* (part as Blob).stream() as unknown as AsyncIterable<Uint8Array>;
    }
  }
  return chunksOfIterable(contents());
}

export function chunksOfIterable(iterable: AsyncIterable<Uint8Array | string>): Chunks {
  const iterator = iterable[Symbol.asyncIterator]();
  return {
    async read() {
      const { done, value } = await iterator.next();
      if (done) return null;
      return value instanceof Uint8Array ? value : Buffer.from(value);
    },
    cancel: () => void Promise.resolve(iterator.return?.()).catch(ignore),
  };
}

export function chunksOfStream(stream: ReadableStream<unknown>, { takesText = false } = {}): Chunks {
  const reader = stream.getReader();
  return {
    async read() {
      const { done, value } = await reader.read();
      if (done) return null;
      if (value instanceof Uint8Array) return value;
      if (takesText && typeof value === "string") return Buffer.from(value);
      throw new TypeError("Received non-Uint8Array chunk");
    },
    cancel: (reason) => void reader.cancel(reason).catch(ignore),
  };
}

export function streamOfChunks(chunks: Chunks): ReadableStream<Uint8Array> {
  let isCancelled = false;
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      let chunk;
      do chunk = await chunks.read();
      while (chunk?.length === 0);
      if (isCancelled) return;
      // A copy, as the stream takes the chunk's whole buffer away.
      if (chunk) return controller.enqueue(new Uint8Array(chunk));
      controller.close();
      controller.byobRequest?.respond(0);
    },
    cancel(reason) {
      isCancelled = true;
      chunks.cancel(reason);
    },
  });
}

/** The result has a buffer to itself. */
export async function collect(chunks: Chunks): Promise<Uint8Array<ArrayBuffer>> {
  const found: Uint8Array[] = [];
  for (let chunk; (chunk = await chunks.read());) found.push(chunk);
  const whole = new Uint8Array(found.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of found) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
