import { Buffer } from "node:buffer";
import { Decoder } from "../buffer/decoder";
import { encodingName, toEncoding, viewBytes } from "../buffer/encodings";
import { invalidArgType } from "../errors";

const LONGEST_CHARACTER = 4;
const state = Symbol("decoder");

interface Self {
  encoding: string;
  [state]: Decoder;
  write(piece: unknown): string;
}

// A function and not a class, as iconv-lite and others inherit with `StringDecoder.call(this)`.
function StringDecoder(this: Self, name?: unknown) {
  const encoding = toEncoding(name === null || name === "" ? undefined : name);
  this.encoding = encodingName(encoding);
  this[state] = new Decoder(encoding);
}

const members: ThisType<Self> = {
  write(piece: unknown) {
    if (typeof piece === "string") return piece;
    if (!ArrayBuffer.isView(piece)) throw invalidArgType("buf", ["Buffer", "TypedArray", "DataView"], piece);
    return this[state].write(viewBytes(piece));
  },
  end(piece?: unknown) {
    return (piece === undefined ? "" : this.write(piece)) + this[state].end();
  },
  text(piece: Uint8Array, offset: number) {
    this[state].end();
    return this.write(piece.subarray(offset));
  },
  get lastChar() {
    return Buffer.concat([this[state].held], LONGEST_CHARACTER);
  },
  get lastNeed() {
    return this[state].total - this[state].held.length;
  },
  get lastTotal() {
    return this[state].total;
  },
};
Object.defineProperties(StringDecoder.prototype, Object.getOwnPropertyDescriptors(members));

export default { StringDecoder };
