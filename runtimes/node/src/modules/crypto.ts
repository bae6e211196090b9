import type { Buffer } from "node:buffer";
import { later, type Callback } from "../crypto/arguments";
import { Cipheriv, Decipheriv, getCipherInfo } from "../crypto/cipheriv";
import { getCiphers } from "../crypto/ciphers";
import { constants } from "../crypto/constants";
import * as derive from "../crypto/derive";
import { getHashes } from "../crypto/digests";
import { diffieHellman, ECDH } from "../crypto/ecdh";
import { hash, Hash, Hmac } from "../crypto/hash";
import { getCurves } from "../crypto/keys/curves";
import { keyPair, secretKey, type PairOptions } from "../crypto/keys/generate";
import { createPrivateKey, createPublicKey, createSecretKey, KeyObject } from "../crypto/keys/object";
import {
  getRandomValues,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  timingSafeEqual,
} from "../crypto/random";
import { privateDecrypt, publicEncrypt } from "../crypto/rsa";
import { sign, Sign, verify, Verify } from "../crypto/sign";
import { webcrypto } from "../crypto/web/crypto";
import { validateFunction } from "../errors";
import { refuse } from "../refusals";

/** What Node has and the runtime lacks, with what serves in its place. */
const LACKING = {
  "use crypto.createECDH": [
    "createDiffieHellman",
    "createDiffieHellmanGroup",
    "getDiffieHellman",
    "DiffieHellman",
    "DiffieHellmanGroup",
  ],
  "use crypto.sign and crypto.verify": ["privateEncrypt", "publicDecrypt"],
  "crypto.createPublicKey reads a certificate's key": ["Certificate", "X509Certificate"],
  "": ["checkPrime", "checkPrimeSync", "generatePrime", "generatePrimeSync", "secureHeapUsed", "setEngine", "setFips"],
};

function factory<Arguments extends unknown[], Made>(Class: new (...all: Arguments) => Made) {
  return (...all: Arguments) => new Class(...all);
}

function synchronous<Arguments extends unknown[], Result>(prepare: (...all: Arguments) => () => Result) {
  return (...all: Arguments) => prepare(...all)();
}

function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: unknown,
  length: unknown,
  digest: unknown,
  callback: Callback<Buffer>,
): void {
  later(callback, derive.pbkdf2(password, salt, iterations, length, typeof digest === "function" ? undefined : digest));
}

function hkdf(
  digest: unknown,
  key: unknown,
  salt: unknown,
  info: unknown,
  length: unknown,
  callback: Callback<ArrayBuffer>,
): void {
  later(callback, derive.hkdf(digest, key, salt, info, length));
}

function scrypt(
  password: unknown,
  salt: unknown,
  length: unknown,
  options?: derive.ScryptOptions | Callback<Buffer>,
  callback?: Callback<Buffer>,
): void {
  if (typeof options === "function") later(options, derive.scrypt(password, salt, length));
  else later(callback, derive.scrypt(password, salt, length, options));
}

type PairCallback = (error: Error | null, publicKey?: unknown, privateKey?: unknown) => void;

function generateKeyPair(type: unknown, options?: PairOptions | PairCallback, callback?: PairCallback): void {
  if (typeof options === "function") return generateKeyPair(type, undefined, options);
  validateFunction(callback, "callback");
  later(
    (error, pair) => (pair ? callback(null, pair.publicKey, pair.privateKey) : callback(error)),
    keyPair(type, options),
  );
}

Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: (type: unknown, options?: PairOptions) =>
    new Promise((resolve, reject) =>
      later((error, pair) => (error ? reject(error) : resolve(pair)), keyPair(type, options)),
    ),
});

const crypto = {
  constants,
  webcrypto,
  subtle: webcrypto.subtle,
  Hash,
  Hmac,
  hash,
  getHashes,
  createHash: factory(Hash),
  createHmac: factory(Hmac),
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  getRandomValues,
  timingSafeEqual,
  pbkdf2,
  hkdf,
  scrypt,
  pbkdf2Sync: synchronous(derive.pbkdf2),
  hkdfSync: synchronous(derive.hkdf),
  scryptSync: synchronous(derive.scrypt),
  Cipheriv,
  Decipheriv,
  getCiphers,
  getCipherInfo,
  createCipheriv: factory(Cipheriv),
  createDecipheriv: factory(Decipheriv),
  KeyObject,
  createSecretKey,
  createPublicKey,
  createPrivateKey,
  generateKeyPair,
  generateKeyPairSync: synchronous(keyPair),
  generateKey: (type: unknown, options: { length: number }, callback: Callback<KeyObject>) =>
    later(callback, secretKey(type, options)),
  generateKeySync: synchronous(secretKey),
  Sign,
  Verify,
  sign,
  verify,
  createSign: factory(Sign),
  createVerify: factory(Verify),
  publicEncrypt,
  privateDecrypt,
  ECDH,
  diffieHellman,
  getCurves,
  createECDH: factory(ECDH),
  getFips: () => 0,
};

for (const [remedy, names] of Object.entries(LACKING)) {
  for (const name of names) {
    // No arrow, as some are called with `new`.
    Reflect.set(crypto, name, function () {
      throw refuse(`crypto.${name}`, remedy);
    });
  }
}
for (const name of ["prng", "pseudoRandomBytes", "rng"])
  Object.defineProperty(crypto, name, { value: randomBytes, writable: true, configurable: true });

export default crypto;
