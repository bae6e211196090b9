// TextEncoder and TextDecoder.

import { Decoder } from "../buffer/decoder";
import { viewBytes } from "../buffer/encodings";
import { codedError, invalidArgType, plainCodedError, validateObject, validateString } from "../errors";
import { arrays } from "../native/arrays";
import { bytes, Encoding } from "../native/bytes";
import { isAnyArrayBuffer, isUint8Array } from "../util/types";
import { defineInterface } from "./interfaces";

const BYTE_ORDER_MARK = 0xfeff;
const NOTHING = new Uint8Array(0);

/** Gives undefined for malformed bytes if it was made to be fatal. */
export type Decode = (piece: Uint8Array, isLast: boolean) => string | undefined;

const legacy = () => require("./legacy-encodings") as typeof import("./legacy-encodings");

function utf8(isFatal: boolean): Decode {
  const decoder = new Decoder(Encoding.utf8);
  return (piece, isLast) => {
    const data = isLast && decoder.total === 0 ? piece : decoder.take(piece);
    const rest = isLast && decoder.total > 0 ? decoder.end() : "";
    if (isFatal && (rest !== "" || !bytes.isUtf8(data))) return undefined;
    return bytes.decode(data, 0, data.length, Encoding.utf8) + rest;
  };
}

function utf16(isFatal: boolean, isBigEndian: boolean): Decode {
  let held = NOTHING;
  return (piece, isLast) => {
    const data = new Uint8Array(held.length + piece.length);
    data.set(held);
    data.set(piece, held.length);
    let end = data.length - (data.length % 2);
    if (((data[end - (isBigEndian ? 2 : 1)] ?? 0) & 0xfc) === 0xd8) end -= 2;
    held = isLast ? NOTHING : data.slice(end);
    if (isBigEndian) arrays.swap(data, 2);
    const text = bytes.decode(data, 0, end, Encoding.utf16le) + (isLast && end < data.length ? "\ud800" : "");
    return isFatal && !text.isWellFormed() ? undefined : text.toWellFormed();
  };
}

function canonicalName(label: string): string {
  const name = label === "utf-8" || /^utf-?8$/i.test(label) ? "utf-8" : legacy().nameOf(label);
  if (name) return name;
  throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;
  readonly #decode: Decode;
  #isAtStart = true;

  constructor(label = "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean } | null = {}) {
    if (options !== null) validateObject(options, "options");
    const name = (this.#encoding = canonicalName(`${label}`));
    const fatal = (this.#fatal = Boolean(options?.fatal));
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    this.#decode =
      name === "utf-8"
        ? utf8(fatal)
        : name.startsWith("utf-16")
          ? utf16(fatal, name === "utf-16be")
          : legacy().decoderFor(name, fatal);
  }

  decode(input: unknown = NOTHING, options: { stream?: boolean } | null = null): string {
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      const name = this.#encoding === "utf-8" ? "list" : "input";
      throw plainCodedError(
        TypeError,
        "ERR_INVALID_ARG_TYPE",
        `The "${name}" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.`,
      );
    }
    if (options !== null) validateObject(options, "options");
    const isLast = !options?.stream;
    const text = this.#decode(viewBytes(input), isLast);
    const dropsMark = this.#isAtStart && !this.#ignoreBOM && this.#encoding.startsWith("utf-");
    this.#isAtStart = isLast || (this.#isAtStart && text === "");
    if (text === undefined)
      throw codedError(
        TypeError,
        "ERR_ENCODING_INVALID_ENCODED_DATA",
        `The encoded data was not valid for encoding ${this.#encoding}`,
      );
    return dropsMark && text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text;
  }

  get encoding() {
    return this.#encoding;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }
}

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(input: unknown = ""): Uint8Array {
    return new Uint8Array(bytes.encode(`${input}`, Encoding.utf8));
  }

  encodeInto(source: string, target: Uint8Array): { read: number; written: number } {
    validateString(source, "src");
    if (!isUint8Array(target)) throw invalidArgType("dest", "Uint8Array", target);
    // No more characters than bytes can fit, and a caller may feed a long string through a small array.
    const written = bytes.encodeInto(source.slice(0, target.length + 1), Encoding.utf8, target, 0, target.length);
    return { read: bytes.decode(target, 0, written, Encoding.utf8).length, written };
  }
}

defineInterface(TextDecoder, "TextDecoder", ["encoding", "fatal", "ignoreBOM"]);
defineInterface(TextEncoder, "TextEncoder", ["encoding"]);
