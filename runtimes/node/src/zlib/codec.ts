// What the synchronous calls and the streams need of a compressor or decompressor.

import { constants as bufferConstants } from "node:buffer";
import { invalidArgType, outOfRange } from "../errors";
import { constants } from "./constants";

export interface Codec {
  /** Converts until `input` is used up or `output` is full. Sets `left` to what remains of `output` and `input`. */
  run(flush: number, input: Uint8Array, output: Uint8Array, left: Uint32Array): void;
  setParams?(level: number, strategy: number): void;
  reset(): void;
  close(): void;
}

export interface Options {
  flush?: number;
  finishFlush?: number;
  chunkSize?: number;
  maxOutputLength?: number;
  info?: boolean;
  windowBits?: number;
  level?: number;
  memLevel?: number;
  strategy?: number;
  dictionary?: ArrayBufferView | ArrayBuffer;
  params?: Record<string, number | boolean>;
}

/** One direction of one format, such as gunzip. */
export interface Format {
  open(options: Options | undefined): Codec;
  flushes: { none: number; full: number; finish: number; highest: number };
}

export interface Settings {
  chunkSize: number;
  flush: number;
  finishFlush: number;
  maxOutputLength: number;
}

/** As in Node, `undefined` and NaN both mean the default. */
export function numberOption(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw invalidArgType(name, "number", value);
  if (!Number.isFinite(value)) throw outOfRange(name, "a finite number", value);
  if (value < min || value > max)
    throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return value;
}

export function settingsOf({ flushes }: Format, options: Options | undefined): Settings {
  const { MAX_LENGTH } = bufferConstants;
  return {
    chunkSize: numberOption(
      options?.chunkSize,
      "options.chunkSize",
      constants.Z_MIN_CHUNK,
      Infinity,
      constants.Z_DEFAULT_CHUNK,
    ),
    flush: numberOption(options?.flush, "options.flush", 0, flushes.highest, flushes.none),
    finishFlush: numberOption(options?.finishFlush, "options.finishFlush", 0, flushes.highest, flushes.finish),
    maxOutputLength: numberOption(options?.maxOutputLength, "options.maxOutputLength", 1, MAX_LENGTH, MAX_LENGTH),
  };
}

export function codecError(message: string, errno: number, code: string): Error {
  return Object.assign(new Error(message), { errno, code });
}
