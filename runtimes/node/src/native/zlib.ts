import { binding } from "./binding";

declare const brand: unique symbol;
/** A z_stream, which is freed with this object at the latest. */
export type ZStream = { [brand]: "ZStream" };

/** Those that give a number give zlib's status. */
export const zlib = binding<{
  open(deflates: boolean, windowBits: number, level: number, memLevel: number, strategy: number): ZStream | undefined;
  /** Sets `left` to the room left in `output` and the bytes left of `input`. */
  run(stream: ZStream, flush: number, input: Uint8Array, output: Uint8Array, left: Uint32Array): number;
  message(stream: ZStream): string | undefined;
  setDictionary(stream: ZStream, dictionary: Uint8Array): number;
  setParams(stream: ZStream, level: number, strategy: number): number;
  reset(stream: ZStream): number;
  close(stream: ZStream): void;
  crc32(data: Uint8Array, start: number): number;
}>("zlib");
