// Keys and signatures that Node makes for each run, so that the repository holds no private key.

import { constants, generateKeyPairSync, publicEncrypt, sign } from "node:crypto";
import { rootCertificates } from "node:tls";

const KINDS = {
  rsa: ["rsa", { modulusLength: 2048 }],
  "P-256": ["ec", { namedCurve: "P-256" }],
  "P-384": ["ec", { namedCurve: "P-384" }],
  "P-521": ["ec", { namedCurve: "P-521" }],
  secp256k1: ["ec", { namedCurve: "secp256k1" }],
  ed25519: ["ed25519"],
  x25519: ["x25519"],
};
const MESSAGE = Buffer.from("message");

function sampleOf(type, options) {
  const { privateKey: key } = generateKeyPairSync(type, options);
  const signed = (options) => sign(type === "ed25519" ? null : "sha256", MESSAGE, { key, ...options }).toString("hex");
  return {
    pem: key.export({ format: "pem", type: "pkcs8" }),
    locked: key.export({ format: "pem", type: "pkcs8", cipher: "aes-256-cbc", passphrase: "open" }),
    ...(type !== "x25519" && { signature: signed(), compact: signed({ dsaEncoding: "ieee-p1363" }) }),
    ...(type === "rsa" && {
      pss: signed({ padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 }),
      sealed: publicEncrypt({ key, oaepHash: "sha256" }, MESSAGE).toString("hex"),
    }),
  };
}

export default function setup() {
  const samples = Object.entries(KINDS).map(([name, kind]) => [name, sampleOf(...kind)]);
  return { env: { SAMPLES: JSON.stringify(Object.fromEntries(samples)), CERTIFICATE: rootCertificates[0] } };
}
