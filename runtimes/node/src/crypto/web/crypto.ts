// The global `crypto`, and its `subtle`.

import { Buffer } from "node:buffer";
import { codedError, illegalConstructor } from "../../errors";
import { defer } from "../../loop";
import { digestIn, bytesIn, dataError, invalidAccess, parametersOf, type Parameters } from "./parameters";
import { digestOf } from "../digests";
import type { Jwk } from "../keys/jwk";
import { CryptoKey } from "../keys/object";
import { getRandomValues, randomUUID } from "../random";
import { exportKey, generateKey, importKey, secretLength, type Format } from "./keys";
import { convert, deriveBits, sign, verify } from "./operations";

const FORMATS = ["raw", "spki", "pkcs8", "jwk"];
const ORDINALS = ["1st", "2nd", "3rd", "4th"];

const argumentName = (method: string, index: number) =>
  `Failed to execute '${method}' on 'SubtleCrypto': ${ORDINALS[index]} argument`;
const bytesAt = (method: string, index: number, value: unknown) => bytesIn(value, argumentName(method, index));
const ownBuffer = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;

function keyAt(method: string, index: number, value: unknown): CryptoKey {
  if (value instanceof CryptoKey) return value;
  throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `${argumentName(method, index)} is not of type CryptoKey.`);
}

function formatOf(method: string, value: unknown): Format {
  if (FORMATS.includes(value as string)) return value as Format;
  throw codedError(
    TypeError,
    "ERR_INVALID_ARG_VALUE",
    `${argumentName(method, 0)} value '${String(value)}' is not a valid enum value of type KeyFormat.`,
  );
}

function refusalOf(usage: string, hasUsage: boolean): string {
  if (usage === "sign" || usage === "verify") return `Unable to use this key to ${usage}`;
  if (!usage.startsWith("derive")) return "The requested operation is not valid for the provided key";
  return hasUsage ? "Key algorithm mismatch" : `baseKey does not have ${usage} usage`;
}

/** Checks that the key is for this algorithm and this usage. */
function use(usage: string, algorithm: unknown, value: unknown, index = 1): [Parameters, CryptoKey] {
  const key = keyAt(usage, index, value);
  const parameters = parametersOf(algorithm, usage);
  const hasUsage = key.usages.includes(usage);
  if (!hasUsage || key.algorithm.name !== parameters.name) throw invalidAccess(refusalOf(usage, hasUsage));
  return [parameters, key];
}

/** Work is done before its inputs can change, and its result comes in a later turn, as from Node's threads. */
function soon<Result>(result: Result): Promise<Result> {
  return new Promise((resolve) => defer(() => resolve(result)));
}

function parseJwk(bytes: Uint8Array): Jwk {
  try {
    return Object(JSON.parse(Buffer.from(bytes).toString())) as Jwk;
  } catch {
    throw dataError("Invalid wrapped JWK key");
  }
}

export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  get [Symbol.toStringTag](): string {
    return "SubtleCrypto";
  }

  async digest(hash: unknown, data: unknown): Promise<ArrayBuffer> {
    const bytes = bytesAt("digest", 1, data);
    return soon(digestOf(digestIn({ hash: hash ?? "" }), bytes).buffer);
  }

  async sign(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return soon(ownBuffer(sign(...use("sign", algorithm, key), bytesAt("sign", 2, data))));
  }

  async verify(algorithm: unknown, key: unknown, signature: unknown, data: unknown): Promise<boolean> {
    return soon(verify(...use("verify", algorithm, key), bytesAt("verify", 2, signature), bytesAt("verify", 3, data)));
  }

  async encrypt(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return soon(ownBuffer(convert(true, ...use("encrypt", algorithm, key), bytesAt("encrypt", 2, data))));
  }

  async decrypt(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return soon(ownBuffer(convert(false, ...use("decrypt", algorithm, key), bytesAt("decrypt", 2, data))));
  }

  async deriveBits(algorithm: unknown, key: unknown, length: number | null = null): Promise<ArrayBuffer> {
    return soon(ownBuffer(deriveBits(...use("deriveBits", algorithm, key), length === null ? null : length >>> 0)));
  }

  async deriveKey(
    algorithm: unknown,
    key: unknown,
    derived: unknown,
    extractable: unknown,
    usages: unknown,
  ): Promise<CryptoKey> {
    const secret = deriveBits(...use("deriveKey", algorithm, key), secretLength(parametersOf(derived)));
    return soon(importKey("raw", secret, derived, extractable, usages));
  }

  async generateKey(algorithm: unknown, extractable: unknown, usages: unknown): Promise<object> {
    return soon(generateKey(algorithm, extractable, usages));
  }

  async importKey(
    format: unknown,
    data: unknown,
    algorithm: unknown,
    extractable: unknown,
    usages: unknown,
  ): Promise<CryptoKey> {
    const known = formatOf("importKey", format);
    return importKey(
      known,
      known === "jwk" ? { ...(data as Jwk) } : bytesAt("importKey", 1, data),
      algorithm,
      extractable,
      usages,
    );
  }

  async exportKey(format: unknown, key: unknown): Promise<ArrayBuffer | Jwk> {
    const exported = exportKey(formatOf("exportKey", format), keyAt("exportKey", 1, key));
    return exported instanceof Uint8Array ? ownBuffer(exported) : exported;
  }

  async wrapKey(format: unknown, key: unknown, wrappingKey: unknown, algorithm: unknown): Promise<ArrayBuffer> {
    const [parameters, wrapper] = use("wrapKey", algorithm, wrappingKey, 2);
    let exported = exportKey(formatOf("wrapKey", format), keyAt("wrapKey", 1, key));
    if (!(exported instanceof Uint8Array)) {
      // AES-KW takes only whole blocks of 8 bytes.
      const text = JSON.stringify(exported);
      exported = Buffer.from(parameters.name === "AES-KW" ? text.padEnd(8 * Math.ceil(text.length / 8)) : text);
    }
    return soon(ownBuffer(convert(true, parameters, wrapper, exported as Uint8Array)));
  }

  async unwrapKey(
    format: unknown,
    wrapped: unknown,
    key: unknown,
    algorithm: unknown,
    keyAlgorithm: unknown,
    extractable: unknown,
    usages: unknown,
  ): Promise<CryptoKey> {
    const known = formatOf("unwrapKey", format);
    const bytes = convert(false, ...use("unwrapKey", algorithm, key, 2), bytesAt("unwrapKey", 1, wrapped));
    return soon(importKey(known, known === "jwk" ? parseJwk(bytes) : bytes, keyAlgorithm, extractable, usages));
  }
}

const subtle = Object.create(SubtleCrypto.prototype) as SubtleCrypto;

export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle(): SubtleCrypto {
    return subtle;
  }

  get [Symbol.toStringTag](): string {
    return "Crypto";
  }

  getRandomValues<Target>(array: Target): Target {
    return getRandomValues(array);
  }

  randomUUID(): string {
    return randomUUID();
  }
}

export const webcrypto = Object.create(Crypto.prototype) as Crypto;
