import { binding } from "./binding";

/** Streams, pollables and errors are WASI's handles. A pollable is dropped before its stream. */
export const io = binding<{
  /** Never waits. Gives null at the end, and the handle of an error, to be dropped, on a failure. */
  read(stream: number, maxBytes: number): Uint8Array<ArrayBuffer> | null | number;
  /** Never waits. Gives how many bytes there was room for, or null if the stream takes no more. */
  write(stream: number, bytes: Uint8Array): number | null;
  /** Waits until all is written. */
  writeStandard(descriptor: 1 | 2, data: string | Uint8Array): void;
  /** Gives the indexes of those that are ready. */
  poll(pollables: number[], timeoutMs: number): number[];
  block(pollable: number): void;
  stdin(): number;
  subscribeInput(stream: number): number;
  subscribeOutput(stream: number): number;
  describeError(error: number): string;
  dropPollable(pollable: number): void;
  dropInput(stream: number): void;
  dropOutput(stream: number): void;
  dropError(error: number): void;
}>("io");
