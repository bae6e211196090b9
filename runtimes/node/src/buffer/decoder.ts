// Decodes bytes that arrive in pieces, which may end inside a character.

import { bytes, Encoding } from "../native/bytes";

const NOTHING = new Uint8Array(0);

const sequenceLength = (lead: number) =>
  lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;

/** How many bytes at the end belong to a character that is not complete, and how long that one will be. */
function unfinished(data: Uint8Array, encoding: Encoding): [count: number, total: number] {
  const { length } = data;
  if (encoding === Encoding.utf8) {
    let count = 1;
    while (count < 3 && count < length && (data[length - count]! & 0xc0) === 0x80) count++;
    const total = sequenceLength(data[length - count] ?? 0);
    return count < total ? [count, total] : [0, 0];
  }
  if (encoding === Encoding.utf16le) {
    const odd = length % 2;
    const endsInLeadSurrogate = ((data[length - odd - 1] ?? 0) & 0xfc) === 0xd8;
    return endsInLeadSurrogate ? [odd + 2, 4] : [odd, odd * 2];
  }
  const count = encoding === Encoding.base64 || encoding === Encoding.base64url ? length % 3 : 0;
  return [count, count && 3];
}

export class Decoder {
  /** The start of a character, kept for the next piece. */
  held = NOTHING;
  /** The size of that character. */
  total = 0;
  readonly encoding: Encoding;

  constructor(encoding: Encoding) {
    this.encoding = encoding;
  }

  write(piece: Uint8Array): string {
    const { encoding } = this;
    if (this.total === 0 && encoding === Encoding.utf8 && piece[piece.length - 1]! < 0x80)
      return bytes.decode(piece, 0, piece.length, encoding);
    const complete = this.take(piece);
    return bytes.decode(complete, 0, complete.length, encoding);
  }

  /** The whole characters among the held bytes and `piece`. */
  take(piece: Uint8Array): Uint8Array {
    let data = piece;
    if (this.held.length > 0) {
      data = new Uint8Array(this.held.length + piece.length);
      data.set(this.held);
      data.set(piece, this.held.length);
    }
    const [count, total] = unfinished(data, this.encoding);
    this.total = total;
    this.held = count > 0 ? new Uint8Array(data.subarray(-count)) : NOTHING;
    return count > 0 ? data.subarray(0, -count) : data;
  }

  end(): string {
    const { held } = this;
    this.held = NOTHING;
    this.total = 0;
    return bytes.decode(held, 0, held.length, this.encoding);
  }
}
