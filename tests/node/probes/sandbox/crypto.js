const crypto = require("node:crypto");

const { outcomes } = require("../../support/outcomes.js");

module.exports = {
  random: () => [
    crypto.randomUUID(),
    crypto.randomBytes(16).toString("hex"),
    crypto.createECDH("prime256v1").generateKeys("hex"),
  ],

  lacking: () =>
    outcomes(
      () => crypto.createHash("sm3"),
      () => crypto.createHash("shake256", { outputLength: 137 }),
      () => crypto.createCipheriv("aes-128-ccm", Buffer.alloc(16), Buffer.alloc(12)),
      () => crypto.generateKeyPairSync("ed448"),
      () => crypto.createECDH("brainpoolP256r1"),
      () => crypto.createDiffieHellman(2048),
      () => new crypto.X509Certificate(""),
    ),
};
