// The arguments that fs's functions share, checked as Node checks them.

import { Buffer } from "node:buffer";
import { invalidArgType, invalidArgValue, validateAbortSignal, validateInt32, validateUint32 } from "../errors";
import { constants } from "./constants";

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const FLAG_NAMES = new Set("r rs sr r+ rs+ sr+ w wx xw w+ wx+ xw+ a ax xa as sa a+ ax+ xa+ as+ sa+".split(" "));

export type Encoding = BufferEncoding | "buffer" | null | undefined;
export type Callback = (error: Error | null, ...results: unknown[]) => void;

export interface Options {
  encoding?: Encoding;
  signal?: AbortSignal;
  flag?: string | number;
  mode?: string | number;
  flush?: boolean;
}

export function toPath(value: unknown, name = "path"): string {
  const path = typeof value === "string" ? value : pathFromObject(value, name);
  if (path.includes("\0"))
    throw invalidArgValue(name, value, "must be a string, Uint8Array, or URL without null bytes");
  return path;
}

function pathFromObject(value: unknown, name: string): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  const url = value as URL | undefined;
  if (!url?.href || !url.protocol) throw invalidArgType(name, ["string", "Buffer", "URL"], value);
  return (require("node:url") as typeof import("node:url")).fileURLToPath(url);
}

export function isDescriptor(value: unknown): value is number {
  return typeof value === "number" && value === (value | 0);
}

export function toFlags(value: unknown): number {
  if (typeof value === "number") {
    validateInt32(value, "flags");
    return value;
  }
  if (value === undefined || value === null || value === "r") return O_RDONLY;
  if (typeof value !== "string" || !FLAG_NAMES.has(value)) throw invalidArgValue("flags", value);
  const writing = value.includes("w") ? O_CREAT | O_TRUNC : value.includes("a") ? O_CREAT | O_APPEND : 0;
  const access = value.endsWith("+") ? O_RDWR : writing ? O_WRONLY : O_RDONLY;
  return writing | access | (value.includes("x") ? O_EXCL : 0) | (value.includes("s") ? O_SYNC : 0);
}

export function toMode(value: unknown, fallback?: number, name = "mode"): number {
  let mode = value ?? fallback;
  if (typeof mode === "string") {
    if (!/^[0-7]+$/.test(mode))
      throw invalidArgValue(name, mode, "must be a 32-bit unsigned integer or an octal string");
    mode = parseInt(mode, 8);
  }
  validateUint32(mode, name);
  return mode;
}

/** Options, or only their encoding. */
export function toOptions<T extends object = object>(value: unknown): T & Options {
  if (value === undefined || value === null || typeof value === "function") return {} as T;
  if (typeof value !== "string" && typeof value !== "object")
    throw invalidArgType("options", ["string", "Object"], value);
  const options = (typeof value === "string" ? { encoding: value } : value) as T & Options;
  const { encoding, signal } = options;
  if (encoding && encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw invalidArgValue("encoding", encoding, "is invalid encoding");
  }
  if (signal !== undefined) validateAbortSignal(signal, "options.signal");
  return options;
}

/** A name or a path, as the options ask for it. */
export function encodeName(name: string, encoding: Encoding): string | Buffer {
  if (!encoding || encoding === "utf8") return name;
  return encoding === "buffer" ? Buffer.from(name) : Buffer.from(name).toString(encoding);
}

export function toBytes(view: unknown, name: string, alternatives: string[] = []): Uint8Array {
  if (view instanceof Uint8Array) return view;
  if (!ArrayBuffer.isView(view))
    throw invalidArgType(name, [...alternatives, "Buffer", "TypedArray", "DataView"], view);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function dataToBytes(data: unknown, encoding: Encoding, name = "data"): Uint8Array {
  if (typeof data !== "string") return toBytes(data, name, ["string"]);
  return Buffer.from(data, (encoding || "utf8") as BufferEncoding);
}

export function toSeconds(time: unknown, name = "time"): number {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (typeof time === "number" && Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (time instanceof Date) return time.getTime() / 1000;
  throw invalidArgType(name, ["Date", "Time in seconds"], time);
}

/** Takes the callback from the end of `args`. */
export function takeCallback(args: unknown[]): Callback {
  let index = args.length - 1;
  while (index > 0 && args[index] === undefined) index--;
  const callback = args[index];
  if (typeof callback !== "function") throw invalidArgType("cb", "function", index > 1 ? callback : undefined);
  args.length = index;
  return callback as Callback;
}
