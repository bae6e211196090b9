// generateKey and generateKeyPair. Each function checks its arguments at once, and gives the work.

import {
  invalidArgValue,
  plainCodedError,
  validateInteger,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from "../../errors";
import { rsa } from "../../native/rsa";
import { refuse } from "../../refusals";
import { asBuffer, openSslError } from "../arguments";
import { freshBytes } from "../random";
import { findCurve, type Curve } from "./curves";
import { writeKey, type Encoding } from "./formats";
import { newEcKey, newOctetKey, publicPart, type Key } from "./material";
import { keyObject, type KeyObject } from "./object";
import { readPkcs1 } from "./structures";

const TYPES_ONLY_IN_NODE = ["rsa-pss", "dsa", "dh", "ed448", "x448"];
const CURVES_ONLY_IN_NODE = /^(sec[pt]\d|prime\d|brainpool|c2[pt]nb|wap-|Oakley|SM2$|[BKP]-\d)/;
const FEWEST_RSA_BITS = 512;

export interface PairOptions {
  modulusLength?: number;
  publicExponent?: number;
  namedCurve?: string;
  publicKeyEncoding?: Encoding;
  privateKeyEncoding?: Encoding;
}

export function curveNamed(name: string): Curve {
  const curve = findCurve(name);
  if (curve) return curve;
  if (CURVES_ONLY_IN_NODE.test(name)) throw refuse(`the curve ${name}`, "use one that crypto.getCurves() lists");
  throw plainCodedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
}

export function newRsaKey(bits: number, exponent: number): Key {
  if (bits < FEWEST_RSA_BITS)
    throw openSslError("ERR_OSSL_KEY_SIZE_TOO_SMALL", "1C8000AB", "Provider routines", "key size too small");
  const der = rsa.generate(bits, exponent);
  if (!der)
    throw invalidArgValue(
      "options",
      { modulusLength: bits, publicExponent: exponent },
      "needs at most 16384 bits and an odd exponent above 1",
    );
  return readPkcs1(asBuffer(der));
}

function keyMaker(type: string, options: PairOptions | undefined): () => Key {
  if (type === "ed25519" || type === "x25519") return () => newOctetKey(type);
  if (TYPES_ONLY_IN_NODE.includes(type)) throw refuse(`${type} keys`, "use rsa, ec, ed25519 or x25519");
  if (type !== "rsa" && type !== "ec") throw invalidArgValue("type", type, "must be a supported key type");
  validateObject(options, "options");
  const { namedCurve, modulusLength, publicExponent = 0x10001 } = options;
  if (type === "ec") {
    validateString(namedCurve, "options.namedCurve");
    const curve = curveNamed(namedCurve);
    return () => newEcKey(curve);
  }
  validateUint32(modulusLength, "options.modulusLength");
  validateUint32(publicExponent, "options.publicExponent");
  return () => newRsaKey(modulusLength, publicExponent);
}

export function keyPair(type: unknown, options?: PairOptions): () => { publicKey: unknown; privateKey: unknown } {
  validateString(type, "type");
  if (options !== undefined) validateObject(options, "options");
  const make = keyMaker(type, options);
  const result = (key: Key, name: "publicKeyEncoding" | "privateKeyEncoding") => {
    const encoding = options?.[name];
    return encoding ? writeKey(key, encoding, `options.${name}`) : keyObject(key);
  };
  return () => {
    const key = make();
    return { publicKey: result(publicPart(key), "publicKeyEncoding"), privateKey: result(key, "privateKeyEncoding") };
  };
}

export function secretKey(type: unknown, options: { length: number }): () => KeyObject {
  validateString(type, "keyType");
  validateObject(options, "options");
  const { length } = options;
  if (type === "hmac") validateInteger(length, "options.length", 8, 2 ** 31 - 1);
  else if (type === "aes") validateOneOf(length, "options.length", [128, 192, 256]);
  else throw invalidArgValue("type", type, "must be a supported key type");
  return () => keyObject(freshBytes(length >> 3));
}
