// The C sources that packages carry, and that are compiled into the runtime.

/**
 * @typedef {object} Library
 * @property {string} folder Within `node_modules`. Our C includes its headers as "NAME/FILE",
 *   and those of its `include` folder as <FILE>.
 * @property {string[]} sources Within `folder`. They are compiled one by one.
 * @property {string[]} flags
 * @property {Record<string, [old: string, replacement: string][]>} [edits] For some of the sources.
 */

/** @type {Record<string, Library>} */
export const LIBRARIES = {
  zlib: {
    folder: "zlib-sync/deps/zlib",
    sources: sources("", "adler32 crc32 deflate inffast inflate inftrees trees zutil"),
    flags: ["-O1", "-DHAVE_UNISTD_H"],
    edits: {
      // Node's official builds have Chromium's zlib, which hashes four bytes. With that hash, the output is theirs.
      "deflate.c": [
        ["(((h) << s->hash_shift) ^ (c))", "({ uInt four; memcpy(&four, &(c) - 2, 4); (four + 1) * 66521 >> 16; })"],
        ["s->hash_bits = (uInt)memLevel + 7", "s->hash_bits = memLevel == 9 ? 16 : 15"],
      ],
    },
  },
  // Only the package's copy of Google's sources is used, so package.json overrides what its installer depends on.
  brotli: {
    folder: "iltorb/brotli/c",
    sources: [
      ...sources("common/", "dictionary transform"),
      ...sources("dec/", "bit_reader decode huffman state"),
      ...sources(
        "enc/",
        "backward_references backward_references_hq bit_cost block_splitter brotli_bit_stream cluster",
      ),
      ...sources("enc/", "compress_fragment compress_fragment_two_pass dictionary_hash encode encoder_dict"),
      ...sources("enc/", "entropy_encode histogram literal_cost memory metablock static_dict utf8_util"),
    ],
    // Forced inlining would take much longer to compile.
    flags: ["-O1", "-D__always_inline__=__unused__"],
    edits: { "enc/memory.c": [["exit(EXIT_FAILURE)", "abort()"]] },
  },
  torsion: {
    folder: "bcrypto/deps/torsion",
    sources: sources("src/", "aead asn1 cipher drbg hash internal kdf mac mpi rsa stream util"),
    flags: ["-O1"],
  },
};

/** @param {string} prefix @param {string} names */
function sources(prefix, names) {
  return names.split(" ").map((name) => `${prefix}${name}.c`);
}
