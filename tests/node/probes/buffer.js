const buffer = require("buffer");
const { StringDecoder } = require("string_decoder");
const { numbers, outcomes } = require("../support/outcomes.js");

const ENCODINGS = ["utf8", "UTF-8", "utf16le", "ucs2", "latin1", "binary", "ascii", "base64", "base64url", "hex"];
const TEXTS = [
  "",
  "abc",
  "héllo wörld",
  "日本語😀",
  "a\ud800b\udc00",
  "YWJj",
  "YQ==YQ==",
  "Y Q\n-_+/",
  "0aFf1",
  "0g",
  "\0\xff",
];
const EDGE_BYTES = [
  0, 0x41, 0x7f, 0x80, 0x9f, 0xa0, 0xbf, 0xc0, 0xc3, 0xd8, 0xdc, 0xe0, 0xe2, 0xed, 0xf0, 0xf4, 0xf8, 0xff,
];

function samples(count) {
  const next = numbers(7);
  return Array.from({ length: count }, () =>
    Buffer.from(Array.from({ length: next(12) }, () => EDGE_BYTES[next(EDGE_BYTES.length)])),
  );
}

module.exports = {
  "strings become bytes": () =>
    ENCODINGS.flatMap((name) => TEXTS.map((text) => [Buffer.from(text, name), Buffer.byteLength(text, name)])),
  "any bytes become strings": () =>
    samples(300).map((bytes) => [
      buffer.isUtf8(bytes),
      buffer.isAscii(bytes),
      ...ENCODINGS.map((name) => bytes.toString(name)),
    ]),
  "a write keeps characters whole": () =>
    ["utf8", "utf16le", "hex", "base64", "latin1"].flatMap((name) =>
      [0, 1, 2, 3, 4, 5].map((offset) => {
        const target = Buffer.alloc(5, 1);
        return [target.write(name === "utf8" ? "é😀a" : "abcdef12", offset, name), target];
      }),
    ),
  "sources of a Buffer": () =>
    outcomes(
      () => Buffer.from([1, 257, -1, "3"]),
      () => Buffer.from(new Uint16Array([1, 258])),
      () => Buffer.from(new Uint8Array([1, 2, 3, 4]).buffer, 1, 2),
      () => Buffer.from(JSON.parse(JSON.stringify(Buffer.from("hi")))),
      () => Buffer.from(new String("61"), "hex"),
      () => Buffer.from({ length: 2, 0: 7 }),
      () => Buffer.from({ [Symbol.toPrimitive]: () => "x" }),
      () => Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1),
      () => [
        Buffer.of(1, 2),
        Buffer("a"),
        new Buffer(2),
        Buffer.alloc(5, "ab"),
        Buffer.alloc(3, "YQ==", "base64"),
        Buffer.alloc(1.5),
      ],
      () => [
        Buffer.concat([Buffer.from("ab"), new Uint8Array([1])]),
        Buffer.concat([Buffer.from("ab")], 1),
        Buffer.concat([Buffer.from("ab")], 3),
      ],
    ),
  "bad arguments": () =>
    outcomes(
      ...[undefined, null, 5, {}, Symbol("s"), () => {}].map((value) => () => Buffer.from(value)),
      ...[-1, NaN, "5", 2 ** 53].map((size) => () => Buffer.alloc(size)),
      () => Buffer.from("a", "utf9"),
      () => Buffer.from("a").toString("utf9"),
      () => Buffer.from(new ArrayBuffer(2), 3),
      () => Buffer.from(new ArrayBuffer(2), 1, 2),
      () => Buffer.concat("a very long string, longer than is shown"),
      () => Buffer.concat([Buffer.alloc(1), "it's"]),
      () => Buffer.byteLength(1n),
      () => Buffer.alloc(2).write("a", 3),
      () => Buffer.alloc(2).write(1),
      () => Buffer.alloc(2).fill("zz", "hex"),
      () => Buffer.alloc(2).fill(1, 0, 3),
      () => Buffer.alloc(2).equals("a"),
      () => Buffer.alloc(2).indexOf({}),
      () => Buffer.alloc(2).copy(Buffer.alloc(2), -1),
      () => Buffer.alloc(3).swap16(),
    ),
  "slices share their bytes and stay Buffers": () => {
    const whole = Buffer.from("abcdef");
    whole.slice(1, -1).fill("xy");
    const derived = [
      whole.subarray(-2),
      whole.subarray(4, 2),
      whole.map((byte) => byte + 1),
      Uint8Array.prototype.slice.call(whole, 1),
    ];
    return [
      whole,
      derived,
      derived.map(Buffer.isBuffer),
      whole.constructor.name,
      `${whole}`,
      whole.toString("utf8", -1, 2),
      whole.toString("hex", 4, 99),
    ];
  },
  "copies, order and searches": () => {
    const text = Buffer.from("abcabcé");
    const offsets = [undefined, -100, -3, 0, 2, 7, 100, null];
    const needles = ["bc", "é", "", 99, 355, Buffer.from("ca"), "zz"];
    return [
      needles.map((needle) =>
        offsets.map((at) => [text.indexOf(needle, at), text.lastIndexOf(needle, at), text.includes(needle, at)]),
      ),
      [text.indexOf("6263", "hex"), Buffer.from("ΚΑΣΣ", "utf16le").indexOf("Σ", 0, "utf16le")],
      ["b", "", "ab", "a"].map((word) => Buffer.from(word)).sort(Buffer.compare),
      [text.compare(text, 0, 3, 3, 6), text.compare(text, 1), text.equals(Buffer.from(text))],
      [text.copy(text, 1, 0, 4), text.copy(Buffer.alloc(2)), text, Buffer.from("12345678").swap64().swap32().swap16()],
    ];
  },
  "every number is read and written": () =>
    Object.keys(Buffer.prototype)
      .filter((name) => /^write[A-Z]/.test(name))
      .sort()
      .map((name) => {
        const values = name.includes("Big")
          ? [1n, -2n, 2n ** 63n, 2n ** 64n]
          : [1, -2.5, 200, 40000, -(2 ** 31), 2 ** 32 - 1, 2 ** 39 + 5, -(2 ** 35), "7"];
        const read = name.replace("write", "read");
        const target = Buffer.alloc(9);
        return [
          name,
          outcomes(
            ...values.map((value) => () => [target[name](value, 1, 5), target.toString("hex"), target[read](1, 5)]),
          ),
          outcomes(...[9, -1, 1.5, "0"].map((at) => () => target[read](at, 3)), () => Buffer.alloc(0)[read](0, 7)),
        ];
      }),
  "large conversions": () => {
    const large = Buffer.alloc(3_000_000, "aé日😀");
    return ENCODINGS.map((name) => Buffer.from(large.toString(name), name).equals(large));
  },
  "the module's other functions": () => [
    buffer.transcode(Buffer.from("é€"), "utf8", "latin1"),
    buffer.transcode(Buffer.from("é€"), "utf8", "utf16le"),
    [
      buffer.constants,
      buffer.INSPECT_MAX_BYTES,
      buffer.Blob === Blob,
      atob("YQ"),
      btoa("é"),
      ["hex", "", "HEX", "x"].map(Buffer.isEncoding),
    ],
    outcomes(
      () => atob("*"),
      () => btoa("日"),
    ).map(({ name, code, message }) => [name, code, message]),
    Object.keys(buffer).sort(),
  ],
  "StringDecoder joins characters across pieces": () =>
    ["utf8", "utf16le", "base64", "base64url", "hex", "latin1"].flatMap((name) =>
      [1, 2, 3, 5].map((size) => {
        const [decoder, bytes] = [
          new StringDecoder(name),
          Buffer.from("aé日😀z😀", name === "utf16le" ? name : "utf8").subarray(0, -1),
        ];
        const pieces = [];
        for (let at = 0; at < bytes.length; at += size) pieces.push(decoder.write(bytes.subarray(at, at + size)));
        return [decoder.encoding, pieces.join("") + decoder.end(), decoder.end()];
      }),
    ),
  "StringDecoder replaces malformed bytes": () =>
    samples(200).map((bytes) => {
      const decoder = new StringDecoder();
      return [decoder.write(bytes.subarray(0, 4)), decoder.write(bytes.subarray(4)), decoder.end()];
    }),
  "StringDecoder's state and errors": () => {
    const decoder = new StringDecoder();
    decoder.write(Buffer.from([0xe2, 0x82]));
    return [
      decoder.lastNeed,
      decoder.lastTotal,
      decoder.lastChar,
      outcomes(
        () => new StringDecoder("x"),
        () => decoder.write(null),
      ),
    ];
  },
};
