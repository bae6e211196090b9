import { binding } from "./binding";

/** The numbers are those of `Encoding` in bytes.c. */
export const Encoding = { utf8: 0, utf16le: 1, latin1: 2, ascii: 3, base64: 4, base64url: 5, hex: 6 } as const;
export type Encoding = (typeof Encoding)[keyof typeof Encoding];

/** Positions are clamped to the array. */
export const bytes = binding<{
  encode(text: string, encoding: Encoding): ArrayBuffer;
  /** Writes only whole characters, and gives the count of bytes. */
  encodeInto(text: string, encoding: Encoding, target: Uint8Array, start: number, end: number): number;
  decode(source: Uint8Array, start: number, end: number, encoding: Encoding): string;
  utf8Length(text: string): number;
  isUtf8(source: Uint8Array): boolean;
  isAscii(source: Uint8Array): boolean;
}>("bytes");
