import { binding } from "./binding";

declare const brand: unique symbol;
/** An encoder or a decoder, which is freed with this object at the latest. */
export type BrotliStream = { [brand]: "BrotliStream" };

export const brotli = binding<{
  open(encodes: boolean): BrotliStream;
  setParameter(stream: BrotliStream, key: number, value: number): boolean;
  /** Sets `left` to the room left in `output` and the bytes left of `input`. Gives a BrotliDecoderErrorCode. */
  run(stream: BrotliStream, operation: number, input: Uint8Array, output: Uint8Array, left: Uint32Array): number;
  close(stream: BrotliStream): void;
}>("brotli");
