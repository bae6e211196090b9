const { gzipSync } = require("node:zlib");

const { attempt } = require("../support/attempts.js");

async function through(chunks, stream) {
  const results = [];
  for await (const chunk of ReadableStream.from(chunks).pipeThrough(stream)) results.push(chunk);
  return Buffer.concat(results);
}

module.exports = {
  "each format, there and back"() {
    const chunks = [Buffer.from("fig "), new Uint16Array(50_000), "quince"];
    return attempt(
      ["gzip", "deflate", "deflate-raw"].map((format) => async () => {
        const packed = await through(chunks, new CompressionStream(format));
        return [
          packed,
          (await through([packed.subarray(0, 9), packed.subarray(9)], new DecompressionStream(format))).length,
        ];
      }),
    );
  },

  async "a program may write before it reads"() {
    const { writable, readable } = new CompressionStream("gzip");
    const writer = writable.getWriter();
    await writer.write(Buffer.from("fig"));
    await writer.close();
    return through(readable, new DecompressionStream("gzip"));
  },

  "bad formats and data"() {
    return attempt([
      () => new CompressionStream("zip"),
      () => through([Buffer.from("plain text")], new DecompressionStream("gzip")),
      () => through([gzipSync("fig").subarray(0, 12)], new DecompressionStream("gzip")),
    ]);
  },
};
