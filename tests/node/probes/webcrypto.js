const { createPrivateKey, createPublicKey, KeyObject, webcrypto } = require("node:crypto");

const { attempt } = require("../support/attempts.js");

const { subtle } = crypto;
const MESSAGE = Buffer.from("message");
const counting = (length) => Uint8Array.from({ length }, (_, index) => index * 7);
const samples = () => JSON.parse(process.env.SAMPLES);
const shown = (value) => (value instanceof ArrayBuffer ? Buffer.from(value).toString("hex") : value);
const describe = ({ type, extractable, algorithm, usages }) => ({ type, extractable, algorithm, usages });
const results = async (attempts) => (await attempt(attempts)).map(shown);
const secretKey = (algorithm, usages, length = 32) =>
  subtle.importKey("raw", counting(length), algorithm, !/KDF/.test(algorithm), usages);

async function samplePair(name, algorithm, privateUsages, publicUsages) {
  const { pem } = samples()[name];
  return {
    privateKey: await subtle.importKey(
      "pkcs8",
      createPrivateKey(pem).export({ format: "der", type: "pkcs8" }),
      algorithm,
      true,
      privateUsages,
    ),
    publicKey: await subtle.importKey(
      "spki",
      createPublicKey(pem).export({ format: "der", type: "spki" }),
      algorithm,
      true,
      publicUsages,
    ),
  };
}

const SIGNERS = [
  ["P-256", { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" }, "compact"],
  ["P-384", { name: "ecdsa", namedCurve: "P-384", hash: { name: "sha-256" } }, "compact"],
  ["ed25519", "Ed25519", "signature"],
  ["rsa", { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }, "signature"],
  ["rsa", { name: "RSA-PSS", hash: "SHA-256", saltLength: 32 }, "pss"],
];

module.exports = {
  "the globals and digests"() {
    return results([
      () => [
        crypto === webcrypto,
        crypto instanceof Crypto,
        subtle instanceof SubtleCrypto,
        `${crypto} ${subtle}`,
        crypto.randomUUID().length,
      ],
      ...["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512", "MD5", "SHA256"].map(
        (hash) => () => subtle.digest(hash, MESSAGE),
      ),
      () => subtle.digest("SHA-256", "text"),
      () => new CryptoKey(),
    ]);
  },

  async HMAC() {
    const key = await secretKey({ name: "HMAC", hash: "SHA-384" }, ["sign", "verify"]);
    const signature = await subtle.sign("HMAC", key, MESSAGE);
    return results([
      () => [describe(key), key instanceof CryptoKey, KeyObject.from(key).export()],
      () => signature,
      ...[signature, signature.slice(1), new Uint8Array(48)].map(
        (bytes) => () => subtle.verify("HMAC", key, bytes, MESSAGE),
      ),
      ...["raw", "jwk", "spki"].map((format) => () => subtle.exportKey(format, key)),
      ...["SHA-256", "SHA-512"].map(
        (hash) => () => subtle.generateKey({ name: "HMAC", hash }, false, ["sign"]).then(describe),
      ),
    ]);
  },

  AES() {
    const algorithms = [
      { name: "AES-GCM", iv: counting(12) },
      { name: "AES-GCM", iv: counting(16), additionalData: MESSAGE, tagLength: 96 },
      { name: "AES-CBC", iv: counting(16) },
      { name: "AES-CTR", counter: counting(16), length: 64 },
      { name: "AES-CTR", counter: new Uint8Array(16).fill(255), length: 4 },
    ];
    return attempt(
      algorithms.map((algorithm) => async () => {
        const key = await secretKey(algorithm.name, ["encrypt", "decrypt"]);
        const sealed = await subtle.encrypt(algorithm, key, counting(40));
        return results([
          () => sealed,
          () => subtle.exportKey("jwk", key),
          ...[sealed, sealed.slice(1), counting(3)].map((data) => () => subtle.decrypt(algorithm, key, data)),
        ]);
      }),
    );
  },

  async "derivation from a secret"() {
    const pbkdf2 = { name: "PBKDF2", hash: "SHA-256", salt: MESSAGE, iterations: 10 };
    const hkdf = { name: "HKDF", hash: "SHA-512", salt: MESSAGE, info: counting(0) };
    const attempts = [];
    for (const algorithm of [pbkdf2, hkdf]) {
      const key = await secretKey(algorithm.name, ["deriveBits", "deriveKey"]);
      const derive = async (derived, usage) =>
        subtle.exportKey("jwk", await subtle.deriveKey(algorithm, key, derived, true, [usage]));
      attempts.push(
        () => describe(key),
        ...[264, 0, 7, null].map((bits) => () => subtle.deriveBits(algorithm, key, bits)),
      );
      attempts.push(
        () => derive({ name: "AES-GCM", length: 128 }, "encrypt"),
        () => derive({ name: "HMAC", hash: "SHA-1" }, "sign"),
      );
    }
    return results(attempts);
  },

  "Node's signatures, and our own"() {
    return attempt(
      SIGNERS.map(([name, algorithm, field]) => async () => {
        const { privateKey, publicKey } = await samplePair(name, algorithm, ["sign"], ["verify"]);
        const signatures = [
          Buffer.from(samples()[name][field], "hex"),
          await subtle.sign(algorithm, privateKey, MESSAGE),
          counting(64),
          counting(3),
        ];
        return Promise.all(signatures.map((signature) => subtle.verify(algorithm, publicKey, signature, MESSAGE)));
      }),
    );
  },

  "key pairs in every format"() {
    const again = (key, algorithm, format) => async () => {
      const exported = await subtle.exportKey(format, key);
      return [shown(exported), describe(await subtle.importKey(format, exported, algorithm, false, key.usages))];
    };
    return attempt(
      SIGNERS.map(([name, algorithm]) => async () => {
        const keys = Object.values(await samplePair(name, algorithm, ["sign"], ["verify"]));
        return attempt(
          keys.flatMap((key) => ["jwk", "raw", "spki", "pkcs8"].map((format) => again(key, algorithm, format))),
        );
      }),
    );
  },

  "key agreement"() {
    return attempt(
      [
        ["P-256", { name: "ECDH", namedCurve: "P-256" }],
        ["x25519", { name: "X25519" }],
      ].map(([name, algorithm]) => async () => {
        const known = await samplePair(name, algorithm, ["deriveBits", "deriveKey"], []);
        const fresh = await subtle.generateKey(algorithm, false, ["deriveBits"]);
        const agree = (own, other, bits) =>
          subtle.deriveBits({ ...algorithm, public: other.publicKey }, own.privateKey, bits);
        return results([
          () => [describe(fresh.publicKey), describe(fresh.privateKey)],
          ...[256, null, 64, 512].map((bits) => () => agree(known, known, bits)),
          async () => shown(await agree(known, fresh, 256)) === shown(await agree(fresh, known, 256)),
          async () =>
            subtle.exportKey(
              "raw",
              await subtle.deriveKey(
                { ...algorithm, public: known.publicKey },
                known.privateKey,
                { name: "AES-GCM", length: 256 },
                true,
                ["encrypt"],
              ),
            ),
          () => agree(known, { publicKey: known.privateKey }, 256),
        ]);
      }),
    );
  },

  async "RSA-OAEP and wrapped keys"() {
    const oaep = { name: "RSA-OAEP", hash: "SHA-256" };
    const { privateKey, publicKey } = await samplePair("rsa", oaep, ["decrypt", "unwrapKey"], ["wrapKey"]);
    const [key, wrapper] = [
      await secretKey("AES-CBC", ["encrypt"], 16),
      await secretKey("AES-KW", ["wrapKey", "unwrapKey"]),
    ];
    const roundTrip = async (format, algorithm, wrapping, unwrapping = wrapping) => {
      const wrapped = await subtle.wrapKey(format, key, wrapping, algorithm);
      return subtle.exportKey(
        "raw",
        await subtle.unwrapKey(format, wrapped, unwrapping, algorithm, "AES-CBC", true, ["encrypt"]),
      );
    };
    return results([
      () => subtle.decrypt(oaep, privateKey, Buffer.from(samples().rsa.sealed, "hex")),
      () => subtle.wrapKey("raw", key, wrapper, "AES-KW"),
      () => roundTrip("raw", "AES-KW", wrapper),
      () => roundTrip("jwk", "AES-KW", wrapper),
      () => roundTrip("raw", oaep, publicKey, privateKey),
      () => subtle.unwrapKey("raw", counting(24), wrapper, "AES-KW", "AES-CBC", true, ["encrypt"]),
      async () =>
        describe(
          (
            await subtle.generateKey({ ...oaep, modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1) }, false, [
              "decrypt",
            ])
          ).publicKey,
        ),
    ]);
  },

  async misuse() {
    const key = await subtle.importKey("raw", counting(16), "AES-GCM", false, ["encrypt"]);
    const p256 = { name: "ECDSA", namedCurve: "P-256" };
    const jwk = { kty: "oct", k: "AAAAAAAAAAAAAAAAAAAAAA" };
    const attempts = [
      () => subtle.exportKey("raw", key),
      () => subtle.decrypt({ name: "AES-GCM", iv: counting(12) }, key, counting(20)),
      () => subtle.encrypt({ name: "AES-CBC", iv: counting(16) }, key, MESSAGE),
      ...[{}, { iv: "text" }, { iv: counting(4) }, { iv: counting(12), tagLength: 8 }].map(
        (rest) => () => subtle.encrypt({ name: "AES-GCM", ...rest }, key, MESSAGE),
      ),
      () => subtle.sign("HMAC", "key", MESSAGE),
      () => subtle.sign("AES-GCM", key, MESSAGE),
      ...[["sign"], [], ["fly"], undefined].map((usages) => () => secretKey("AES-GCM", usages)),
      () => secretKey("AES-GCM", ["encrypt"], 5),
      () => secretKey("HMAC", ["sign"]),
      () => secretKey({ name: "HMAC", hash: "SHA-256" }, ["sign"], 0),
      () => subtle.importKey("raw", MESSAGE, "PBKDF2", true, ["deriveBits"]),
      ...["raw", "spki", "pem"].map((format) => () => subtle.importKey(format, counting(65), p256, true, ["verify"])),
      ...[{ kty: "EC" }, { alg: "A256GCM" }, { use: "sig" }, { ext: false }, { key_ops: ["decrypt"] }].map(
        (rest) => () => subtle.importKey("jwk", { ...jwk, ...rest }, "AES-GCM", true, ["encrypt"]),
      ),
      () => samplePair("P-384", p256, ["sign"], []),
      () => samplePair("rsa", p256, ["sign"], []),
      () => subtle.generateKey(p256, true, ["verify"]),
      () => subtle.generateKey({ ...p256, namedCurve: "P-255" }, true, ["sign"]),
      () => subtle.generateKey({ name: "AES-GCM", length: 100 }, true, ["encrypt"]),
    ];
    // WebIDL's type errors are worded more briefly here.
    return (await attempt(attempts)).map((result) => result.replace(/^(TypeError \w+):.*/, "$1"));
  },
};
