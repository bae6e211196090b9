// Builds of Node differ in the matches that deflate finds, so zlib.test.mjs has the bytes of longer inputs.

const { once } = require("node:events");
const { Readable } = require("node:stream");
const { inherits, promisify } = require("node:util");
const zlib = require("node:zlib");

const { settled } = require("../support/outcomes.js");
const { records, summary } = require("../support/records.js");

const { constants } = zlib;

function pieces(bytes, size) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}

const through = async (chunks, stream) => Buffer.concat(await Readable.from(chunks).pipe(stream).toArray());

module.exports = {
  "each format, there and back"() {
    const pairs = [
      ["gzip", "gunzip"],
      ["deflate", "inflate"],
      ["deflateRaw", "inflateRaw"],
      ["gzip", "unzip"],
      ["deflate", "unzip"],
    ];
    const inputs = ["", "a", "héllo héllo héllo", Uint16Array.of(1, 2, 3), new ArrayBuffer(40_000), records(4000)];
    return pairs.flatMap(([pack, unpack]) =>
      inputs
        .map((input) => zlib[`${pack}Sync`](input))
        .map((packed) => [packed.length < 40 && packed, summary(zlib[`${unpack}Sync`](packed))]),
    );
  },

  dictionaries() {
    const options = { dictionary: Buffer.from("quince medlar damson") };
    const [wrapped, raw] = [
      zlib.deflateSync("a medlar damson", options),
      zlib.deflateRawSync("a medlar damson", options),
    ];
    return settled(
      () => [wrapped, raw],
      () =>
        [zlib.inflateSync(wrapped, options), zlib.unzipSync(wrapped, options), zlib.inflateRawSync(raw, options)].map(
          String,
        ),
      () => zlib.inflateSync(wrapped),
      () => zlib.inflateSync(wrapped, { dictionary: Buffer.from("other") }),
    );
  },

  "members, padding and what follows the data"() {
    const [one, two] = [zlib.gzipSync("one "), zlib.gzipSync("two")];
    const joined = Buffer.concat([one, two]);
    const followed = Buffer.concat([zlib.deflateSync("data"), Buffer.from("rest")]);
    return settled(
      () => [zlib.gunzipSync(joined), zlib.unzipSync(joined)].map(String),
      () => through(pieces(joined, 1), zlib.createUnzip()).then(String),
      () => String(zlib.gunzipSync(Buffer.concat([one, Buffer.alloc(9)]))),
      () => zlib.gunzipSync(Buffer.concat([one, Buffer.from("garbage")])),
      () => through([followed], zlib.createInflate()).then(String),
      () => {
        const { buffer, engine } = zlib.inflateSync(followed, { info: true });
        return [String(buffer), engine.bytesWritten, engine instanceof zlib.Inflate];
      },
    );
  },

  "bad data"() {
    const packed = zlib.gzipSync(records(50));
    const damaged = Buffer.from(packed).fill(0, packed.length - 8, packed.length - 4);
    return settled(
      () => zlib.gunzipSync("plain text"),
      () => zlib.gunzipSync(""),
      () => zlib.gunzipSync(damaged),
      () => zlib.inflateRawSync(Buffer.from([7])),
      () => zlib.gunzipSync(packed.subarray(0, 100)),
      () => zlib.gunzipSync(packed.subarray(0, -4), { finishFlush: constants.Z_SYNC_FLUSH }).length,
      () => zlib.gunzipSync(packed, { maxOutputLength: 100 }),
      () => promisify(zlib.gunzip)(packed, { maxOutputLength: 100 }),
      () => promisify(zlib.inflate)(packed),
      () => through([packed.subarray(0, 100)], zlib.createGunzip()),
      () => through([damaged], zlib.createGunzip()),
    );
  },

  "bad arguments"() {
    const options = [
      { level: 10 },
      { level: "9" },
      { level: Infinity },
      { windowBits: 8 },
      { memLevel: 0 },
      { strategy: 5 },
      { chunkSize: 1 },
      { flush: 9 },
      { dictionary: "text" },
    ];
    return settled(
      ...options.map((one) => () => zlib.gzipSync("", one)),
      () => zlib.gzipSync(5),
      () => zlib.gzip("text"),
      () => zlib.crc32(5),
      () => zlib.crc32("", -1),
    );
  },

  async "callbacks come after promises"() {
    const order = [];
    const packed = new Promise((resolve) =>
      zlib.gzip("text", { level: 1 }, (...results) => resolve(order.push(results))),
    );
    await Promise.resolve().then(() => order.push("promise"));
    await packed;
    return order;
  },

  async "streams in small and large pieces"() {
    const text = records(5000);
    const gzip = zlib.createGzip();
    const packed = await through(pieces(text, 1000), gzip);
    const unpacked = [
      await through(pieces(packed, 77), zlib.createGunzip()),
      await through([packed], zlib.Gunzip({ chunkSize: 256 })),
    ];
    return [packed.equals(zlib.gzipSync(text)), gzip.bytesWritten, ...unpacked.map(summary)];
  },

  async "a stream waits for its reader"() {
    const gunzip = zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(8 << 20)));
    await once(gunzip, "readable");
    await promisify(zlib.gzip)("some turns later");
    const held = gunzip.readableLength;
    return [held < 1 << 20, Buffer.concat(await gunzip.toArray()).length];
  },

  async "flush, params, reset and close"() {
    const deflate = zlib.createDeflateRaw();
    const flushed = async (text) => {
      deflate.write(text);
      await new Promise((resolve) => deflate.flush(constants.Z_SYNC_FLUSH, resolve));
      return deflate.read();
    };
    const results = [await flushed("a message"), await flushed("a message")];
    deflate.reset();
    results.push(await flushed("a message"));
    await new Promise((resolve) => deflate.params(0, constants.Z_DEFAULT_STRATEGY, resolve));
    results.push(await flushed("a message"));
    await new Promise((resolve) => deflate.close(resolve));
    return [results, deflate.destroyed];
  },

  "the inner members that tar and pngjs use"() {
    function Reader() {
      zlib.Inflate.call(this);
    }
    inherits(Reader, zlib.Inflate);
    const [reader, packed, output] = [new Reader(), zlib.deflateSync("pixels"), Buffer.alloc(10)];
    reader._handle.writeSync(reader._finishFlushFlag, packed, 0, packed.length, output, 2, 8);
    return [output, [...reader._writeState], new zlib.Gzip()._processChunk(Buffer.from("entry"), constants.Z_FINISH)];
  },

  Brotli() {
    const text = records(400);
    const packed = zlib.brotliCompressSync(text);
    const atQuality = (quality) =>
      zlib.brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
    return settled(
      () => [
        summary(packed),
        zlib.brotliCompressSync(""),
        zlib.brotliCompressSync("The quick brown fox, the lazy dog"),
      ],
      () => [0, 1, 4, 6, 9].map((quality) => summary(zlib.brotliDecompressSync(atQuality(quality)))),
      () => through(pieces(text, 999), zlib.createBrotliCompress()).then(summary),
      () => through(pieces(packed, 50), zlib.createBrotliDecompress()).then(summary),
      () => zlib.brotliDecompressSync(packed.subarray(0, 99)),
      () => promisify(zlib.brotliDecompress)("plain text"),
      () => zlib.createBrotliCompress({ params: { 99: 1 } }),
    );
  },

  "crc32 and the constants"() {
    const known = Object.entries(constants).filter(([name]) => !name.startsWith("ZSTD"));
    return [
      zlib.crc32("héllo"),
      zlib.crc32(records(99), 2 ** 32 - 1),
      zlib.crc32("", 5),
      Object.fromEntries(known),
      zlib.codes,
      zlib.Z_FINISH,
    ];
  },
};
