// The forms in which Node's crypto takes bytes and gives results.

import { Buffer } from "node:buffer";
import { isBinary, viewBytes } from "../bytes";
import { invalidArgType, invalidArgValue, plainCodedError, validateFunction } from "../errors";
import { defer } from "../loop";

export type Callback<Result> = (error: Error | null, result?: Result) => void;

export const BINARY_TYPES = ["ArrayBuffer", "Buffer", "TypedArray", "DataView"];
export const NO_BYTES = new Uint8Array(0);

const textBytes = (text: string, encoding?: string) =>
  Buffer.from(text, (encoding === "buffer" ? "utf8" : encoding) as BufferEncoding);

/** For a key, a salt or a signature. */
export function bytesOf(value: unknown, name: string, encoding?: string): Uint8Array {
  if (typeof value === "string") return textBytes(value, encoding);
  if (isBinary(value)) return viewBytes(value);
  throw invalidArgType(name, ["string", ...BINARY_TYPES], value);
}

/** For what `update()` takes: no ArrayBuffer, and an unknown encoding means UTF-8. */
export function dataOf(value: unknown, encoding?: string): Uint8Array {
  if (ArrayBuffer.isView(value)) return viewBytes(value);
  if (typeof value !== "string") throw invalidArgType("data", ["string", "Buffer", "TypedArray", "DataView"], value);
  if (encoding === undefined || !Buffer.isEncoding(encoding)) return Buffer.from(value);
  if (encoding === "hex" && value.length % 2 !== 0)
    throw invalidArgValue("encoding", encoding, `is invalid for data of length ${value.length}`);
  return Buffer.from(value, encoding);
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A Buffer, unless `encoding` names one of text. */
export function encoded(bytes: Uint8Array, encoding?: unknown): Buffer | string {
  const buffer = asBuffer(bytes);
  return typeof encoding === "string" && Buffer.isEncoding(encoding) ? buffer.toString(encoding) : buffer;
}

/** Does `work` in a later turn, where Node would use its thread pool. */
export function later<Result>(callback: Callback<Result> | undefined, work: () => Result): void {
  validateFunction(callback, "callback");
  defer(() => {
    let result;
    try {
      result = work();
    } catch (error) {
      return callback(error as Error);
    }
    callback(null, result);
  });
}

/** An error as Node makes it from OpenSSL's, since programs test its code and its message. */
export function openSslError(code: string, number: string, library: string, reason: string): Error {
  return plainCodedError(Error, code, `error:${number}:${library}::${reason}`, { library, reason });
}

export const badDecrypt = () => openSslError("ERR_OSSL_BAD_DECRYPT", "1C800064", "Provider routines", "bad decrypt");
