const crypto = require("node:crypto");
const { promisify } = require("node:util");

const { attempt } = require("../support/attempts.js");

const { constants, createPrivateKey, createPublicKey } = crypto;
const MESSAGE = Buffer.from("message");
const samples = () => JSON.parse(process.env.SAMPLES);
const eachSample = (probe) => Promise.all(Object.entries(samples()).map(([name, sample]) => probe(sample, name)));

module.exports = {
  "keys in every format"() {
    return eachSample(({ pem }) => {
      const attempts = [
        [createPrivateKey, ["pkcs8", "pkcs1", "sec1"]],
        [createPublicKey, ["spki", "pkcs1"]],
      ].flatMap(([create, types]) => {
        const key = create(pem);
        const encodings = [
          { format: "jwk" },
          ...types.flatMap((type) => [
            { format: "pem", type },
            { format: "der", type },
          ]),
        ];
        const exportAndRead = (encoding) => () => [
          key.export(encoding),
          create({ key: key.export(encoding), ...encoding }).equals(key),
        ];
        return [
          () => [key.type, key.asymmetricKeyType, key.asymmetricKeyDetails, key.constructor.name, String(key)],
          ...encodings.map(exportAndRead),
        ];
      });
      return attempt(attempts);
    });
  },

  "passphrases and certificates"() {
    const { pem, locked } = samples().rsa;
    const key = createPrivateKey(pem);
    const encoding = { format: "der", type: "pkcs8", cipher: "aes-128-cbc", passphrase: "other" };
    return attempt([
      () => createPrivateKey({ key: locked, passphrase: "open" }).equals(key),
      () => createPrivateKey({ key: key.export(encoding), ...encoding }).equals(key),
      () => createPrivateKey(locked),
      () => createPrivateKey({ key: key.export(encoding), format: "der", type: "pkcs8" }),
      () => createPublicKey(process.env.CERTIFICATE).export({ format: "jwk" }),
      () => createPrivateKey(pem.replaceAll("\n", "\r\n")).equals(key),
    ]);
  },

  "secret keys"() {
    const key = crypto.createSecretKey("secret");
    return attempt([
      () => [
        key.type,
        key.symmetricKeySize,
        key.asymmetricKeyType,
        key.export(),
        key.export({ format: "jwk" }),
        key instanceof crypto.KeyObject,
      ],
      () => ["secret", "Secret", ""].map((text) => key.equals(crypto.createSecretKey(text))),
      () => [
        crypto.generateKeySync("aes", { length: 192 }).symmetricKeySize,
        crypto.generateKeySync("hmac", { length: 123 }).symmetricKeySize,
      ],
      () => crypto.generateKeySync("aes", { length: 100 }),
      () => structuredClone({ key }).key.export(),
    ]);
  },

  "Node's signatures, and our own"() {
    return eachSample(({ pem, signature, compact }, name) => {
      if (!signature) return attempt([() => crypto.sign(null, MESSAGE, pem)]);
      const digest = name === "ed25519" ? null : "sha256";
      const key = createPublicKey(pem);
      const verify = (bytes, options, data = MESSAGE) =>
        crypto.verify(digest, data, { key, ...options }, Buffer.from(bytes, "hex"));
      const p1363 = { dsaEncoding: "ieee-p1363" };
      const own = crypto.sign(digest, MESSAGE, pem);
      return attempt([
        () => [
          verify(signature),
          verify(compact, p1363),
          verify(signature, {}, Buffer.from("forged")),
          verify("00"),
          verify(""),
        ],
        () => [verify(own), verify(crypto.sign(digest, MESSAGE, { key: pem, ...p1363 }), p1363)],
        () => key.asymmetricKeyType === "ec" || own,
        () =>
          promisify(crypto.sign)(digest, MESSAGE, pem).then((bytes) =>
            promisify(crypto.verify)(digest, MESSAGE, key, bytes),
          ),
        () =>
          crypto
            .createVerify("RSA-SHA512")
            .update("message")
            .verify(pem, crypto.createSign("sha512").update(MESSAGE).sign(pem, "base64"), "base64"),
      ]);
    });
  },

  "RSA's paddings"() {
    const { pem: key, pss, sealed } = samples().rsa;
    const padded = (saltLength) => ({ key, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength });
    const roundTrip = (options) =>
      crypto.privateDecrypt({ key, ...options }, crypto.publicEncrypt({ key, ...options }, MESSAGE));
    return attempt([
      () =>
        [undefined, constants.RSA_PSS_SALTLEN_DIGEST, 32, 20].map((salt) =>
          crypto.verify("sha256", MESSAGE, padded(salt), Buffer.from(pss, "hex")),
        ),
      () =>
        [222, 32].map((salt) =>
          crypto.verify("sha256", MESSAGE, padded(salt), crypto.sign("sha256", MESSAGE, padded())),
        ),
      () => crypto.privateDecrypt({ key, oaepHash: "sha256" }, Buffer.from(sealed, "hex")),
      () => crypto.privateDecrypt(key, Buffer.from(sealed, "hex")),
      () => [{}, { oaepLabel: MESSAGE }, { padding: constants.RSA_PKCS1_PADDING }].map(roundTrip),
      () => crypto.publicEncrypt(key, Buffer.alloc(300)),
    ]);
  },

  "new key pairs"() {
    const encodings = {
      publicKeyEncoding: { type: "spki", format: "pem" },
      privateKeyEncoding: { type: "pkcs8", format: "pem" },
    };
    const kinds = [
      ["rsa", { modulusLength: 1024, publicExponent: 3 }],
      ["ec", { namedCurve: "prime256v1" }],
      ["ed25519", {}],
    ];
    return attempt([
      ...kinds.map(([type, options]) => async () => {
        const { publicKey, privateKey } = await promisify(crypto.generateKeyPair)(type, { ...options, ...encodings });
        return [
          publicKey.length,
          createPublicKey(publicKey).asymmetricKeyDetails,
          crypto.verify(null, MESSAGE, publicKey, crypto.sign(null, MESSAGE, privateKey)),
        ];
      }),
      () => crypto.generateKeyPairSync("rsb"),
      () => crypto.generateKeyPairSync("rsa"),
      () => crypto.generateKeyPairSync("ec", { namedCurve: "round" }),
    ]);
  },

  "key agreement"() {
    const [fixed, fresh] = [crypto.createECDH("prime256v1"), crypto.createECDH("prime256v1")];
    fixed.setPrivateKey("0007", "hex");
    const agree = (own, other = own) =>
      crypto.diffieHellman({
        privateKey: createPrivateKey(samples()[own].pem),
        publicKey: createPublicKey(samples()[other].pem),
      });
    return attempt([
      () => ["compressed", "uncompressed", "hybrid"].map((format) => fixed.getPublicKey("hex", format)),
      () => [fixed.getPrivateKey(), fixed.computeSecret(fixed.getPublicKey(null, "compressed"), null, "base64")],
      () => fixed.computeSecret(fresh.generateKeys()).equals(fresh.computeSecret(fixed.getPublicKey())),
      () => crypto.ECDH.convertKey(fixed.getPublicKey(), "prime256v1", null, "hex", "compressed"),
      () => fixed.computeSecret(Buffer.alloc(65, 4)),
      () => fixed.setPrivateKey(Buffer.alloc(32)),
      () => ["P-256", "P-521", "x25519"].map((name) => agree(name)),
      () => agree("P-256", "P-384"),
      () => agree("P-256", "x25519"),
    ]);
  },

  "what is no key, or the wrong one"() {
    const { pem } = samples()["P-256"];
    const [publicKey, secretKey] = [createPublicKey(pem), crypto.createSecretKey("secret")];
    const jwk = publicKey.export({ format: "jwk" });
    return attempt([
      ...[
        "a shared secret",
        pem.replaceAll("\n", "\\n"),
        publicKey.export({ format: "pem", type: "spki" }),
        undefined,
        {},
      ].map((key) => () => createPrivateKey(key)),
      ...[
        "a shared secret",
        publicKey,
        secretKey,
        { key: { ...jwk, y: jwk.x }, format: "jwk" },
        { key: { kty: "oct" }, format: "jwk" },
      ].map((key) => () => createPublicKey(key)),
      ...[publicKey, secretKey, undefined].map((key) => () => crypto.sign("sha256", MESSAGE, key)),
      () => crypto.sign("sha256", MESSAGE, samples().ed25519.pem),
      () => crypto.createSign("sha257"),
      () => crypto.createHmac("sha256", publicKey),
      () => publicKey.export(),
      () => publicKey.export({ format: "pem", type: "pkcs8" }),
    ]);
  },
};
