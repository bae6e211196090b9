// Makes, imports and exports WebCrypto's keys.

import { Buffer } from "node:buffer";
import { codedError } from "../../errors";
import { findCurve, type Curve } from "../keys/curves";
import { toBigInt } from "../keys/der";
import { newRsaKey } from "../keys/generate";
import { base64url, readJwk, writeJwk, type Jwk } from "../keys/jwk";
import { modulusLength, newEcKey, newOctetKey, OCTET_KEY_LENGTH, publicPart, type Key } from "../keys/material";
import { cryptoKey, materialOf, typeOf, type CryptoKey, type KeyAlgorithm, type Material } from "../keys/object";
import { readPkcs8, readPoint, readSpki, writePkcs8, writeSpki } from "../keys/structures";
import { freshBytes } from "../random";
import {
  bytesMember,
  dataError,
  digestIn,
  hashNameOf,
  notSupported,
  numberMember,
  operationError,
  parametersOf,
  required,
  unrecognized,
  USAGES,
  type Parameters,
} from "./parameters";

export type Format = "raw" | "spki" | "pkcs8" | "jwk";

const AES_LENGTHS = [128, 192, 256];
const PUBLIC_USAGES = ["verify", "encrypt", "wrapKey"];
const ALL_USAGES = new Set(Object.values(USAGES).flat());
const JWK_TYPES = { secret: "oct", rsa: "RSA", ec: "EC", ed25519: "OKP", x25519: "OKP" };

const syntaxError = (message: string) => new DOMException(message, "SyntaxError");
const isPassword = (name: string) => name === "PBKDF2" || name === "HKDF";

function familyOf(name: string): Key["type"] | "secret" {
  if (name.startsWith("RSA")) return "rsa";
  if (name.startsWith("EC")) return "ec";
  return name === "Ed25519" ? "ed25519" : name === "X25519" ? "x25519" : "secret";
}

function curveIn(parameters: Parameters): Curve {
  const name = String(required(parameters, "namedCurve"));
  const curve = name.startsWith("P-") && findCurve(name);
  if (!curve) throw notSupported("Unrecognized namedCurve");
  return curve;
}

function usagesOf(given: unknown): string[] {
  if (typeof given !== "object" || given === null || !(Symbol.iterator in given)) {
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "The key's usages can not be converted to sequence.");
  }
  const usages = [...new Set(given as Iterable<string>)];
  const unknown = usages.find((usage) => !ALL_USAGES.has(usage));
  if (unknown !== undefined)
    throw codedError(TypeError, "ERR_INVALID_ARG_VALUE", `'${unknown}' is not a valid enum value of type KeyUsage.`);
  return usages;
}

function allowedUsages(name: string, material: Material): string[] {
  const type = typeOf(material);
  return USAGES[name]!.filter((usage) => type === "secret" || PUBLIC_USAGES.includes(usage) === (type === "public"));
}

function checkUsages(name: string, usages: string[], allowed: string[]): void {
  if (usages.some((usage) => !allowed.includes(usage)))
    throw syntaxError(
      `Unsupported key usage for ${/^(AES|HMAC)/.test(name) ? "an" : "a"} ${name.replace(/^AES.*/, "AES")} key`,
    );
}

function describeSecret(parameters: Parameters, secret: Uint8Array): KeyAlgorithm {
  const { name } = parameters;
  const length = secret.length * 8;
  if (isPassword(name)) return { name };
  if (name !== "HMAC") {
    if (!AES_LENGTHS.includes(length)) throw dataError("Invalid key length");
    return { name, length };
  }
  const hash = { name: hashNameOf(required(parameters, "hash")) };
  if (length === 0) throw dataError("Zero-length key is not supported");
  if (parameters.length !== undefined && numberMember(parameters, "length") !== length)
    throw dataError("Invalid key length");
  return { name, hash, length };
}

function describe(parameters: Parameters, material: Material): KeyAlgorithm {
  const { name } = parameters;
  if (familyOf(name) !== (material instanceof Uint8Array ? "secret" : material.type))
    throw dataError("Invalid key type");
  if (material instanceof Uint8Array) return describeSecret(parameters, material);
  if (material.type === "rsa") {
    const hash = { name: hashNameOf(required(parameters, "hash")) };
    return { name, modulusLength: modulusLength(material), publicExponent: new Uint8Array(material.numbers[1]!), hash };
  }
  if (material.type !== "ec") return { name };
  if (material.curve !== curveIn(parameters)) throw dataError("Named curve mismatch");
  return { name, namedCurve: material.curve.webName };
}

export function adoptKey(
  material: Material,
  algorithm: unknown,
  extractable: unknown,
  givenUsages: unknown,
  verb = "importing",
): CryptoKey {
  const parameters = parametersOf(algorithm);
  const { name } = parameters;
  const usages = usagesOf(givenUsages);
  if (isPassword(name) && extractable) throw syntaxError(`${name} keys are not extractable`);
  checkUsages(name, usages, allowedUsages(name, material));
  const key = cryptoKey(material, describe(parameters, material), Boolean(extractable), usages);
  if (usages.length > 0 || key.type === "public") return key;
  throw syntaxError(`Usages cannot be empty when ${verb} a ${verb === "importing" ? `${key.type} ` : ""}key.`);
}

/** In bits, for a key that is made or derived. A key for further derivation has no length of its own. */
export function secretLength(parameters: Parameters): number | null {
  const { name } = parameters;
  if (isPassword(name)) return null;
  if (familyOf(name) !== "secret") throw unrecognized();
  if (name === "HMAC" && parameters.length === undefined) return digestIn(parameters).length > 32 ? 1024 : 512;
  const length = numberMember(parameters, "length");
  if (name !== "HMAC" && !AES_LENGTHS.includes(length))
    throw operationError("AES key length must be 128, 192, or 256 bits");
  if (length === 0 || length % 8 !== 0) throw notSupported("Unsupported algorithm.length");
  return length;
}

function newMaterial(parameters: Parameters): Material {
  const family = familyOf(parameters.name);
  if (family === "secret") return freshBytes(secretLength(parameters)! / 8);
  if (family === "ec") return newEcKey(curveIn(parameters));
  if (family !== "rsa") return newOctetKey(family);
  return newRsaKey(
    numberMember(parameters, "modulusLength"),
    Number(toBigInt(Buffer.from(bytesMember(parameters, "publicExponent")))),
  );
}

export function generateKey(
  algorithm: unknown,
  extractable: unknown,
  givenUsages: unknown,
): CryptoKey | Record<"publicKey" | "privateKey", CryptoKey> {
  const parameters = parametersOf(algorithm);
  const { name } = parameters;
  if (isPassword(name)) throw unrecognized();
  const usages = usagesOf(givenUsages);
  checkUsages(name, usages, USAGES[name]!);
  const adopt = (material: Material, isExtractable: unknown) => {
    const own = usages.filter((usage) => allowedUsages(name, material).includes(usage));
    return adoptKey(material, parameters, isExtractable, own, "creating");
  };
  const material = newMaterial(parameters);
  if (material instanceof Uint8Array) return adopt(material, extractable);
  return { publicKey: adopt(publicPart(material), true), privateKey: adopt(material, extractable) };
}

/** The JWK's `alg`, for the algorithms that have one. */
function jwkAlgorithm({ name, hash, length }: KeyAlgorithm): string | undefined {
  if (name.startsWith("AES")) return `A${length}${name.slice("AES-".length)}`;
  const bits = hash?.name.slice("SHA-".length);
  if (name === "RSA-OAEP") return bits === "1" ? name : `${name}-${bits}`;
  return { HMAC: `HS${bits}`, "RSASSA-PKCS1-v1_5": `RS${bits}`, "RSA-PSS": `PS${bits}`, Ed25519: name }[name];
}

function orInvalid(read: () => Material): Material {
  try {
    return read();
  } catch (cause) {
    throw Object.assign(dataError("Invalid keyData"), { cause });
  }
}

function importJwk(jwk: Jwk, parameters: Parameters, extractable: unknown, usages: string[]): CryptoKey {
  const family = familyOf(parameters.name);
  if (!jwk.kty) throw dataError("Invalid keyData");
  if (jwk.kty !== JWK_TYPES[family]) throw dataError('Invalid JWK "kty" Parameter');
  if (family === "ec" && jwk.crv !== curveIn(parameters).webName)
    throw dataError('JWK "crv" does not match the requested algorithm');
  const use = USAGES[parameters.name]!.includes("sign") ? "sig" : "enc";
  if (usages.length > 0 && (jwk.use ?? use) !== use) throw dataError('Invalid JWK "use" Parameter');
  const operations = jwk.key_ops;
  if (Array.isArray(operations) && usages.some((usage) => !operations.includes(usage)))
    throw dataError("Key operations and usage mismatch");
  if (jwk.ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
  const material = orInvalid(() =>
    family === "secret" ? Buffer.from(jwk.k as string, "base64url") : readJwk(jwk, jwk.d !== undefined),
  );
  const key = adoptKey(material, parameters, extractable, usages);
  const expected = jwkAlgorithm(key.algorithm);
  const isOlderName = family === "ed25519" && jwk.alg === "EdDSA";
  if (expected && (jwk.alg ?? expected) !== expected && !isOlderName)
    throw dataError('JWK "alg" does not match the requested algorithm');
  return key;
}

function readBytes(format: Format, bytes: Buffer, parameters: Parameters): Material {
  const family = familyOf(parameters.name);
  if (format === "raw" ? family === "rsa" : family === "secret")
    throw notSupported(`Unable to import ${parameters.name.replace(/^AES.*/, "AES")} key with format ${format}`);
  if (family === "secret") return bytes;
  if (format !== "raw") return orInvalid(() => (format === "spki" ? readSpki : readPkcs8)(bytes));
  if (family === "ec") {
    const curve = curveIn(parameters);
    return orInvalid(() => readPoint(curve, bytes));
  }
  if (bytes.length !== OCTET_KEY_LENGTH) throw dataError("Invalid keyData");
  return { type: family as "ed25519" | "x25519", point: bytes };
}

export function importKey(
  format: Format,
  data: Uint8Array | Jwk,
  algorithm: unknown,
  extractable: unknown,
  usages: unknown,
): CryptoKey {
  const parameters = parametersOf(algorithm);
  if (data instanceof Uint8Array)
    return adoptKey(readBytes(format, Buffer.from(data), parameters), parameters, extractable, usages);
  if (isPassword(parameters.name)) throw notSupported(`Unable to import ${parameters.name} key with format jwk`);
  return importJwk(data, parameters, extractable, usagesOf(usages));
}

export function exportKey(format: Format, key: CryptoKey): Uint8Array | Jwk {
  // The name is Node's, and not the standard's.
  if (!key.extractable) throw new DOMException("key is not extractable", "InvalidAccessException");
  const material = materialOf(key);
  if (format === "jwk") {
    const alg = jwkAlgorithm(key.algorithm);
    const fields = material instanceof Uint8Array ? { kty: "oct", k: base64url(material) } : writeJwk(material);
    return { key_ops: [...key.usages], ext: true, ...(alg && { alg }), ...fields };
  }
  if (material instanceof Uint8Array) {
    if (format === "raw") return material;
  } else if (key.type === "private") {
    if (format === "pkcs8") return writePkcs8(material);
  } else if (format === "spki") return writeSpki(material);
  else if (format === "raw" && material.type !== "rsa") return material.point;
  throw notSupported(`Unable to export ${key.algorithm.name} ${key.type} key using ${format} format`);
}
