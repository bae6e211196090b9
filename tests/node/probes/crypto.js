const crypto = require("node:crypto");
const { Readable } = require("node:stream");
const { promisify } = require("node:util");

const { attempt } = require("../support/attempts.js");

const DIGESTS =
  "md5 sha1 sha224 sha256 sha384 sha512 sha3-224 sha3-256 sha3-384 sha3-512 ripemd160 blake2b512 blake2s256 SHA256 sha-256 SHA2-384 RSA-SHA256".split(
    " ",
  );
const counting = (length) => Buffer.from(Array.from({ length }, (_, index) => index * 7));
const through = async (chunks, stream) => Buffer.concat(await Readable.from(chunks).pipe(stream).toArray());
const whole = (cipher, data) =>
  Buffer.concat([cipher.update(data.subarray(0, 5)), cipher.update(data.subarray(5)), cipher.final()]);

module.exports = {
  "digests and HMACs around the block sizes"() {
    const inputs = [0, 55, 56, 64, 111, 128, 136, 1000].map(counting);
    return DIGESTS.map((name) =>
      inputs.map((data) => [
        crypto.hash(name, data),
        crypto.createHmac(name, data).update(data).update("é").digest("base64"),
      ]),
    );
  },

  "a hash's inputs and outputs"() {
    const md5 = (...input) =>
      crypto
        .createHash("md5")
        .update(...input)
        .digest("hex");
    const first = crypto.createHash("sha1").update("a");
    return [
      [
        md5("é😀"),
        md5("\ud800"),
        md5("é", "latin1"),
        md5("00ff", "hex"),
        md5("AP8=", "base64"),
        md5("é", "utf16le"),
        md5("é", "unknown"),
      ],
      [md5(Uint16Array.of(1, 2, 3).subarray(1)), md5(new DataView(new ArrayBuffer(9), 2))],
      [undefined, "buffer", "base64url", "binary", "unknown"].map((encoding) =>
        crypto.createHash("sha256").digest(encoding),
      ),
      [
        first.copy().update("b").digest("hex"),
        first.digest("hex"),
        crypto.hash("sha1", "é", "buffer"),
        crypto.hash("sha1", "é", "base64"),
      ],
      [undefined, 0, 100].map((outputLength) =>
        crypto.createHash("shake256", { outputLength }).update("a").digest("hex"),
      ),
      crypto.createHmac("sha256", crypto.createSecretKey("6b", "hex")).digest("hex"),
      crypto.createHash("sha256").digest().buffer.byteLength,
    ];
  },

  async "hashes and ciphers as streams"() {
    const hash = crypto.createHash("sha256");
    const ended = crypto.createHash("md5").setEncoding("hex");
    ended.end("text");
    return [
      [await through(["a", counting(99)], hash), hash.digest("hex"), ended.read()],
      await through(["a", "b"], crypto.createHmac("sha1", "key")),
      await through(["a", counting(40)], crypto.createCipheriv("aes128", counting(16), counting(16))),
    ];
  },

  "misused hashes"() {
    const [hash, hmac] = [crypto.createHash("md5"), crypto.createHmac("md5", "")];
    return attempt([
      () => crypto.createHash("sha257"),
      () => crypto.createHash(),
      () => crypto.createHash("md5", { outputLength: 3 }),
      ...[5, undefined, {}, new ArrayBuffer(1)].map((data) => () => hash.update(data)),
      () => hash.update("abc", "hex"),
      () => [hash.digest(), hmac.digest(), hmac.digest("hex")],
      () => hash.digest(),
      () => hash.update(""),
      () => hash.copy(),
      () => hmac.update(""),
      () => crypto.createHmac("sha257", "key"),
      () => crypto.createHmac("sha256", undefined),
      () => crypto.hash("sha257", ""),
      () => crypto.hash("md5", 5),
      () => crypto.hash("md5", "", "unknown"),
    ]);
  },

  async "random values"() {
    const distinct = (make) => new Set(Array.from({ length: 400 }, make));
    const changed = (array) => Array.from(array, Boolean);
    return [
      distinct(() => crypto.randomBytes(12).toString("hex")).size,
      [...distinct(() => crypto.randomUUID())].filter((id) =>
        /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(id),
      ).length,
      [[...distinct(() => crypto.randomInt(-2, 3))].sort(), await promisify(crypto.randomInt)(1)],
      [crypto.randomBytes(0), (await promisify(crypto.randomBytes)(70_000)).length],
      changed(crypto.randomFillSync(new BigUint64Array(4), 1, 2)),
      changed(await promisify(crypto.randomFill)(new BigUint64Array(3), 2)),
      changed(globalThis.crypto.getRandomValues(new BigInt64Array(2))),
    ];
  },

  "bad requests for random values"() {
    return attempt([
      ...[-1, "8", NaN, 2 ** 31].map((size) => () => crypto.randomBytes(size)),
      () => crypto.randomBytes(1, "callback"),
      ...[[0], [1.5], [5, 5], ["1", 5], [2 ** 48], [-1, 2 ** 48]].map((bounds) => () => crypto.randomInt(...bounds)),
      () => crypto.randomFillSync("text"),
      () => crypto.randomFillSync(Buffer.alloc(4), 5),
      () => crypto.randomFillSync(Buffer.alloc(4), 2, 3),
      () => crypto.randomFill(Buffer.alloc(4)),
      () => crypto.randomUUID(5),
      ...[new Float32Array(1), new DataView(new ArrayBuffer(1)), new Uint8Array(65537)].map(
        (array) => () => crypto.getRandomValues(array),
      ),
    ]);
  },

  timingSafeEqual() {
    const others = [counting(4), Uint8Array.from(counting(4)).buffer, Buffer.alloc(4), counting(5), "text"];
    return attempt(others.map((other) => () => crypto.timingSafeEqual(counting(4), other)));
  },

  "ciphers, there and back"() {
    const names = [128, 192, 256].flatMap((bits) =>
      ["ecb", "cbc", "ctr", "cfb", "ofb"].map((mode) => `aes-${bits}-${mode}`),
    );
    return [...names, "AES256", "des-ede3-cbc", "des-ede3"].map((name) => {
      const { keyLength, ivLength, mode, blockSize } = crypto.getCipherInfo(name);
      const keys = [name, counting(keyLength), ivLength ? Buffer.alloc(ivLength, 255) : null];
      const sealed = [0, 16, 45].map((length) => whole(crypto.createCipheriv(...keys), counting(length)));
      return [mode, blockSize, sealed, sealed.map((data) => whole(crypto.createDecipheriv(...keys), data))];
    });
  },

  "ciphers with a tag"() {
    const cases = [
      ["aes-256-gcm", 32, 12],
      ["aes-128-gcm", 16, 16],
      ["aes-192-gcm", 24, 1, 12],
      ["chacha20-poly1305", 32, 12],
      ["chacha20-poly1305", 32, 12, 9],
    ];
    return attempt(
      cases.flatMap(([name, keyLength, ivLength, authTagLength]) => {
        const keys = [name, counting(keyLength), counting(ivLength), { authTagLength }];
        const cipher = crypto.createCipheriv(...keys).setAAD(Buffer.from("header"));
        const [sealed, tag] = [whole(cipher, counting(70)), cipher.getAuthTag()];
        const open = (header) =>
          whole(
            crypto
              .createDecipheriv(...keys)
              .setAuthTag(tag)
              .setAAD(Buffer.from(header)),
            sealed,
          );
        return [() => [sealed, tag], () => open("header"), () => open("forged")];
      }),
    );
  },

  "ciphers with text, and without padding"() {
    const keys = ["aes-256-cbc", "k".repeat(32), "v".repeat(16)];
    const [cipher, decipher] = [crypto.createCipheriv(...keys), crypto.createDecipheriv(...keys)];
    const sealed = cipher.update("東京".repeat(9), "utf8", "base64") + cipher.final("base64");
    const bare = whole(crypto.createCipheriv(...keys).setAutoPadding(false), counting(32));
    return [
      sealed,
      decipher.update(sealed, "base64", "utf8"),
      decipher.final("utf8"),
      bare,
      whole(crypto.createDecipheriv(...keys).setAutoPadding(false), bare),
    ];
  },

  "misused ciphers"() {
    const [cbc, gcm] = ["cbc", "gcm"].map((mode) => [`aes-128-${mode}`, counting(16), counting(16)]);
    const finished = crypto.createCipheriv(...cbc);
    finished.final();
    return attempt([
      () => crypto.createCipheriv("aes-255-cbc", "", ""),
      () => crypto.createCipheriv("aes-256-cbc", counting(16), counting(16)),
      ...[counting(12), null, undefined].map((iv) => () => crypto.createCipheriv("aes-128-cbc", counting(16), iv)),
      () => crypto.createCipheriv(...gcm, { authTagLength: 5 }),
      ...[0, 16, 17].map((length) => () => whole(crypto.createDecipheriv(...cbc), counting(length))),
      () => whole(crypto.createCipheriv(...cbc).setAutoPadding(false), counting(17)),
      () => crypto.createCipheriv(...gcm).getAuthTag(),
      () => crypto.createCipheriv(...cbc).setAAD(counting(1)),
      () => crypto.createDecipheriv(...gcm).setAuthTag(counting(5)),
      () => crypto.createDecipheriv(...gcm).final(),
      () => through([counting(16)], crypto.createDecipheriv(...cbc)),
      () => finished.update("more"),
      () => finished.final(),
    ]);
  },

  // Last, as Node reports scrypt's error again at a later, unrelated failure.
  "key derivation"() {
    return attempt([
      ...["sha1", "sha256", "sha512"].map(
        (digest) => () => crypto.pbkdf2Sync("pässword", counting(9), 100, 70, digest),
      ),
      () => promisify(crypto.pbkdf2)("", "", 1, 8, "md5"),
      () => Buffer.from(crypto.hkdfSync("sha256", "key", "", "info", 70)),
      () => promisify(crypto.hkdf)("sha1", crypto.createSecretKey(counting(9)), "salt", "", 9).then(Buffer.from),
      () => crypto.scryptSync("password", "salt", 32),
      () => promisify(crypto.scrypt)("password", "salt", 9, { cost: 16, blockSize: 2, parallelization: 3 }),
      () => crypto.pbkdf2Sync("", "", 1, 1),
      () => crypto.pbkdf2Sync("", "", 0, 1, "sha1"),
      () => crypto.pbkdf2Sync(5, "", 1, 1, "sha1"),
      () => crypto.pbkdf2Sync("", "", 1, 1, "sha257"),
      () => crypto.pbkdf2("", "", 1, 1, "sha1"),
      () => crypto.hkdfSync("sha1", "key", "", "", 6000),
      () => crypto.hkdfSync("sha1", 5, "", "", 1),
      ...[{ N: 3 }, { N: 2 ** 15 }, { N: 2, cost: 2 }, { r: -1 }].map(
        (options) => () => crypto.scryptSync("", "", 1, options),
      ),
    ]);
  },
};
