// Converts a whole buffer at once.

import { Buffer } from "node:buffer";
import { isBinary, viewBytes } from "../bytes";
import { codedError, invalidArgType } from "../errors";
import type { Codec, Settings } from "./codec";

const LARGEST_PIECE = 1 << 20;

export function inputBytes(input: unknown): Uint8Array {
  if (typeof input === "string") return Buffer.from(input);
  if (isBinary(input)) return viewBytes(input);
  throw invalidArgType("buffer", ["string", "Buffer", "TypedArray", "DataView", "ArrayBuffer"], input);
}

/** Gives the output, and how many bytes of `input` belonged to the data. */
export function convertWhole(
  codec: Codec,
  settings: Settings,
  flush: number,
  input: Uint8Array,
): { output: Buffer; used: number } {
  const { chunkSize, maxOutputLength } = settings;
  const left = Uint32Array.of(0, input.length);
  const pieces: Buffer[] = [];
  let total = 0;
  do {
    const piece = Buffer.allocUnsafe(Math.max(chunkSize, Math.min(total, LARGEST_PIECE)));
    codec.run(flush, input.subarray(input.length - left[1]!), piece, left);
    pieces.push(piece.subarray(0, piece.length - left[0]!));
    total += piece.length - left[0]!;
    if (total > maxOutputLength)
      throw codedError(
        RangeError,
        "ERR_BUFFER_TOO_LARGE",
        `Cannot create a Buffer larger than ${maxOutputLength} bytes`,
      );
  } while (left[0] === 0);
  // The package minizlib replaces Buffer.concat meanwhile, and accepts its list of pieces as the result.
  return { output: Buffer.concat(pieces, total), used: input.length - left[1]! };
}
