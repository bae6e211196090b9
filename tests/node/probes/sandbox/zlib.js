const zlib = require("node:zlib");

const { records, summary } = require("../../support/records.js");

module.exports = {
  deflate: (options) => summary(zlib.deflateSync(records(3000), options)),

  /** Leaves streams in every state, and gives the size of the heap. */
  async abandon() {
    for (const stream of [zlib.createGzip(), zlib.createBrotliCompress()]) {
      await new Promise((resolve) => stream.write("never ended", resolve));
    }
    zlib
      .createGunzip()
      .on("error", () => {})
      .end("no gzip");
    zlib.createBrotliDecompress();
    new CompressionStream("gzip");
    return process.memoryUsage().heapTotal;
  },
};
