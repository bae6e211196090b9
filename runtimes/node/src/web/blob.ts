// Blob and File.

import { viewBytes } from "../buffer/encodings";
import { invalidArgType, validateObject } from "../errors";
import { bytes, Encoding } from "../native/bytes";
import { isAnyArrayBuffer } from "../util/types";
import { defineInterface, requireArguments, toUsvString } from "./interfaces";
import type { ReadableStream } from "./streams";
import { TextDecoder } from "./text";

const PRINTABLE_ASCII = /^[ -~]*$/;

interface Options {
  type?: unknown;
  endings?: unknown;
  lastModified?: unknown;
}

/** What `URL.createObjectURL` has handed out. */
export const objectUrls = new Map<string, Blob>();

/** The bytes of a Blob, not copied: they must not be changed. */
export let partsOf: (blob: Blob) => readonly Uint8Array[];

function toParts(source: unknown, options: Options | null): readonly Uint8Array[] {
  if (source instanceof Blob) return partsOf(source);
  if (ArrayBuffer.isView(source) || isAnyArrayBuffer(source)) return [new Uint8Array(viewBytes(source))];
  const text = options?.endings === "native" ? `${source}`.replaceAll("\r\n", "\n") : `${source}`;
  return [new Uint8Array(bytes.encode(text, Encoding.utf8))];
}

function resolvePosition(position: unknown, size: number): number {
  const whole = Math.trunc(Number(position)) || 0;
  return whole < 0 ? Math.max(size + whole, 0) : Math.min(whole, size);
}

export class Blob {
  #parts: readonly Uint8Array[];
  readonly #type: string;

  static {
    partsOf = (blob) => blob.#parts;
  }

  constructor(sources: Iterable<unknown> = [], options: Options | null = null) {
    if (typeof sources !== "object" || typeof sources?.[Symbol.iterator] !== "function")
      throw invalidArgType("sources", "a sequence", sources);
    if (options !== null) validateObject(options, "options");
    this.#parts = [...sources].flatMap((source) => toParts(source, options)).filter((part) => part.length > 0);
    const type = options?.type === undefined ? "" : `${options.type}`;
    this.#type = PRINTABLE_ASCII.test(type) ? type.toLowerCase() : "";
  }

  get size(): number {
    return this.#parts.reduce((size, part) => size + part.length, 0);
  }

  get type(): string {
    return this.#type;
  }

  slice(start: unknown = 0, end: unknown = this.size, type: unknown = ""): Blob {
    const [first, last] = [resolvePosition(start, this.size), resolvePosition(end, this.size)];
    const slice = new Blob([], { type });
    let offset = 0;
    slice.#parts = this.#parts.flatMap((part) => {
      const kept = part.subarray(Math.max(first - offset, 0), Math.max(last - offset, 0));
      offset += part.length;
      return kept.length > 0 ? [kept] : [];
    });
    return slice;
  }

  #joined(): Uint8Array<ArrayBuffer> {
    const whole = new Uint8Array(this.size);
    this.#parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
    return whole;
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#joined().buffer;
  }

  async bytes(): Promise<Uint8Array> {
    return this.#joined();
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.#parts.length === 1 ? this.#parts[0] : this.#joined());
  }

  stream(): ReadableStream<Uint8Array> {
    const streams = require("./streams") as typeof import("./streams");
    const parts = this.#parts.values();
    return new streams.ReadableStream({
      type: "bytes",
      pull(controller) {
        const { value } = parts.next();
        if (value) return controller.enqueue(value.slice());
        controller.close();
        controller.byobRequest?.respond(0);
      },
    });
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(sources: Iterable<unknown>, name: unknown, options?: Options | null) {
    requireArguments(arguments.length, "fileBits", "fileName");
    super(sources, options);
    this.#name = toUsvString(name);
    this.#lastModified = options?.lastModified === undefined ? Date.now() : Number(options.lastModified) || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

defineInterface(Blob, "Blob", ["size", "type"]);
defineInterface(File, "File", ["size", "type", "name", "lastModified"]);
