// As much of ASN.1's DER, and of PEM, as keys need.

import { Buffer } from "node:buffer";
import { openSslError } from "../arguments";

export const INTEGER = 0x02;
export const BIT_STRING = 0x03;
export const OCTET_STRING = 0x04;
export const NULL = 0x05;
export const OBJECT_ID = 0x06;
export const SEQUENCE = 0x30;
/** The optional field [0]; [1] is the next number. */
export const FIELD_0 = 0xa0;

const LONG_LENGTH = 0x80;
const PEM_BLOCK = /-----BEGIN ([A-Z\d ]+)-----[ \t]*\r?\n([^]*?)\n-----END \1-----/g;

export interface Element {
  tag: number;
  content: Buffer;
}

export const undecodable = () => openSslError("ERR_OSSL_UNSUPPORTED", "1E08010C", "DECODER routines", "unsupported");

/** The element that `bytes` begins with, and what follows it. */
export function readElement(bytes: Buffer): Element & { rest: Buffer } {
  const [tag, first] = bytes;
  if (tag === undefined || first === undefined) throw undecodable();
  const start = 2 + (first < LONG_LENGTH ? 0 : first - LONG_LENGTH);
  const end =
    start + (first < LONG_LENGTH ? first : bytes.subarray(2, start).reduce((length, byte) => length * 256 + byte, 0));
  if (end > bytes.length) throw undecodable();
  return { tag, content: bytes.subarray(start, end), rest: bytes.subarray(end) };
}

export function contentOf(element: Element | undefined, tag: number): Buffer {
  if (element?.tag !== tag) throw undecodable();
  return element.content;
}

export function fieldsOf(sequence: Element | undefined): Element[] {
  const fields = [];
  for (let rest = contentOf(sequence, SEQUENCE); rest.length > 0; rest = fields.at(-1)!.rest)
    fields.push(readElement(rest));
  return fields;
}

export function withoutLeadingZeros(number: Buffer): Buffer {
  while (number.length > 1 && number[0] === 0) number = number.subarray(1);
  return number;
}

export const integerOf = (element: Element | undefined) => withoutLeadingZeros(contentOf(element, INTEGER));
export const bitsOf = (element: Element | undefined) => contentOf(element, BIT_STRING).subarray(1);
/** Identifiers are only compared, so they stay in their encoding, in hex. */
export const objectIdOf = (element: Element | undefined) => contentOf(element, OBJECT_ID).toString("hex");
export const toBigInt = (number: Buffer) => BigInt(`0x0${number.toString("hex")}`);

export function fromNumber(number: number | bigint): Buffer {
  const hex = number.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, "hex");
}

export function element(tag: number, ...parts: Uint8Array[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const digits = fromNumber(length);
  const head = length < LONG_LENGTH ? [tag, length] : [tag, LONG_LENGTH + digits.length, ...digits];
  return Buffer.concat([Uint8Array.from(head), ...parts]);
}

export const sequence = (...fields: Uint8Array[]) => element(SEQUENCE, ...fields);
export const integer = (number: Uint8Array) => element(INTEGER, new Uint8Array(number[0]! >> 7), number);
export const bitString = (bytes: Uint8Array) => element(BIT_STRING, new Uint8Array(1), bytes);
export const objectId = (hex: string) => element(OBJECT_ID, Buffer.from(hex, "hex"));

export function readPem(text: string): { label: string; body: string }[] {
  return Array.from(text.matchAll(PEM_BLOCK), ([, label, body]) => ({ label: label!, body: body! }));
}

export function writePem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}
