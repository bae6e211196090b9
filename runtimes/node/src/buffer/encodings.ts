// The names of Buffer's encodings.

import { unknownEncoding } from "../errors";
import { Encoding } from "../native/bytes";

const BY_NAME: Record<string, Encoding | undefined> = Object.assign(Object.create(null), Encoding, {
  "utf-8": Encoding.utf8,
  "utf-16le": Encoding.utf16le,
  "ucs-2": Encoding.utf16le,
  ucs2: Encoding.utf16le,
  binary: Encoding.latin1,
});
const NAMES = Object.keys(Encoding) as BufferEncoding[];

export function findEncoding(name: unknown): Encoding | undefined {
  return BY_NAME[name as string] ?? BY_NAME[String(name).toLowerCase()];
}

/** UTF-8 unless told, and an error for a name that is none. */
export function toEncoding(name: unknown): Encoding {
  if (name === undefined) return Encoding.utf8;
  const encoding = findEncoding(name);
  if (encoding === undefined) throw unknownEncoding(name);
  return encoding;
}

export const encodingName = (encoding: Encoding) => NAMES[encoding]!;

/** The bytes of any view or ArrayBuffer, not copied. */
export function viewBytes(source: ArrayBufferView | ArrayBufferLike): Uint8Array {
  if (source instanceof Uint8Array) return source;
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return new Uint8Array(source);
}
