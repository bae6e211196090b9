// Undoes a response's Content-Encoding.

import type { Transform } from "node:stream";
import type * as Zlib from "node:zlib";

import type { Chunks } from "./chunks";

const MAX_CODINGS = 5;
const CHUNK_BYTES = 256 << 10;
const DEFLATE_METHOD = 8;
const KNOWN_CODINGS = ["gzip", "x-gzip", "deflate", "br"];

/** A body with any coding that is not known stays as it came. */
export function decoded(chunks: Chunks, contentEncoding: string | null): Chunks {
  if (contentEncoding === null) return chunks;
  const codings = contentEncoding.split(",").map((coding) => coding.trim().toLowerCase());
  if (codings.length > MAX_CODINGS) {
    chunks.cancel();
    throw new Error(`too many content-encodings in response: ${codings.length}, maximum allowed is ${MAX_CODINGS}`);
  }
  return codings.every((coding) => KNOWN_CODINGS.includes(coding)) ? codings.reduceRight(decodedOnce, chunks) : chunks;
}

function decoderFor(coding: string, firstByte: number): Transform {
  const zlib = require("node:zlib") as typeof Zlib;
  // Like browsers, Node takes a stream that lacks its end.
  const flush = coding === "br" ? zlib.constants.BROTLI_OPERATION_FLUSH : zlib.constants.Z_SYNC_FLUSH;
  const options = { flush, finishFlush: flush, chunkSize: CHUNK_BYTES };
  if (coding === "br") return zlib.createBrotliDecompress(options);
  if (coding !== "deflate") return zlib.createGunzip(options);
  // Servers send "deflate" both with zlib's header and without.
  return (firstByte & 0x0f) === DEFLATE_METHOD ? zlib.createInflate(options) : zlib.createInflateRaw(options);
}

/** Reads the source only while its own reader waits, so a body that is left unread holds nothing up. */
function decodedOnce(source: Chunks, coding: string): Chunks {
  let decoder: Transform | undefined;
  let isWorking = false;
  let wake = () => {};

  function start(firstByte: number): Transform {
    const onChange = () => wake();
    return decoderFor(coding, firstByte).on("readable", onChange).on("error", onChange).on("close", onChange);
  }

  function feed(into: Transform, chunk: Uint8Array | null): void {
    isWorking = true;
    if (!chunk) return void into.end();
    into.write(chunk, () => {
      isWorking = false;
      wake();
    });
  }

  return {
    async read() {
      for (;;) {
        const output = decoder?.read() as Uint8Array | null | undefined;
        if (output) return output;
        if (decoder?.destroyed) {
          source.cancel();
          if (decoder.errored) throw decoder.errored;
          return null;
        }
        if (isWorking) {
          await new Promise<void>((resolve) => (wake = resolve));
          continue;
        }
        const chunk = await source.read();
        if (!chunk && !decoder) return null;
        feed((decoder ??= start(chunk?.[0] ?? 0)), chunk);
      }
    },
    cancel(reason) {
      decoder?.destroy();
      source.cancel(reason);
    },
  };
}
