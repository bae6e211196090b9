// Key agreement: createECDH and diffieHellman.

import type { Buffer } from "node:buffer";
import { codedError, invalidArgValue, plainCodedError, validateObject, validateString } from "../errors";
import { bytesOf, encoded, openSslError } from "./arguments";
import { checkedSecret, convertPoint, type Curve } from "./keys/curves";
import { curveNamed } from "./keys/generate";
import { ecKeyOf, newEcKey, sharedSecret, type EcKey } from "./keys/material";
import { keyOf, KeyObject } from "./keys/object";

const HYBRID = 6;

const failed = (message: string) => plainCodedError(Error, "ERR_CRYPTO_OPERATION_FAILED", message);

function pointAs(curve: Curve, bytes: Uint8Array, format = "uncompressed"): Uint8Array {
  if (!["compressed", "uncompressed", "hybrid"].includes(format))
    throw codedError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
  const point = convertPoint(curve, bytes, format === "compressed");
  if (!point) throw failed("Failed to convert Buffer to EC_POINT");
  if (format === "hybrid") point[0] = HYBRID + (point.at(-1)! & 1);
  return point;
}

export class ECDH {
  readonly #curve: Curve;
  #key: EcKey | undefined;

  constructor(curve: string) {
    validateString(curve, "curve");
    this.#curve = curveNamed(curve);
  }

  static convertKey(
    key: unknown,
    curve: string,
    inputEncoding?: string,
    outputEncoding?: string,
    format?: string,
  ): Buffer | string {
    validateString(curve, "curve");
    return encoded(pointAs(curveNamed(curve), bytesOf(key, "key", inputEncoding), format), outputEncoding);
  }

  generateKeys(encoding?: string, format?: string): Buffer | string {
    this.#key = newEcKey(this.#curve);
    return this.getPublicKey(encoding, format);
  }

  getPublicKey(encoding?: string, format?: string): Buffer | string {
    if (!this.#key) throw failed("Failed to get ECDH public key");
    return encoded(pointAs(this.#curve, this.#key.point, format), encoding);
  }

  /** Without leading zeros, as in Node. */
  getPrivateKey(encoding?: string): Buffer | string {
    const secret = this.#key?.secret;
    if (!secret) throw failed("Failed to get ECDH private key");
    return encoded(secret.slice(secret.findIndex(Boolean)), encoding);
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    const secret = checkedSecret(this.#curve, bytesOf(key, "key", encoding));
    if (!secret)
      throw plainCodedError(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    this.#key = ecKeyOf(this.#curve, secret);
    return this;
  }

  computeSecret(key: unknown, inputEncoding?: string, outputEncoding?: string): Buffer | string {
    const point = convertPoint(this.#curve, bytesOf(key, "key", inputEncoding));
    if (!this.#key) throw plainCodedError(RangeError, "ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair");
    if (!point)
      throw codedError(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
    return encoded(sharedSecret(this.#key, { type: "ec", curve: this.#curve, point })!, outputEncoding);
  }
}

export function diffieHellman(options: { privateKey: unknown; publicKey: unknown }): Buffer {
  validateObject(options, "options");
  const { privateKey, publicKey } = options;
  if (!(privateKey instanceof KeyObject)) throw invalidArgValue("options.privateKey", privateKey);
  if (!(publicKey instanceof KeyObject)) throw invalidArgValue("options.publicKey", publicKey);
  const [own, other] = [keyOf(privateKey, true), keyOf(publicKey, false)];
  if (own.type !== other.type || (own.type !== "ec" && own.type !== "x25519")) {
    throw codedError(
      Error,
      "ERR_CRYPTO_INCOMPATIBLE_KEY",
      `Incompatible key types for Diffie-Hellman: ${own.type} and ${other.type}`,
    );
  }
  const secret = sharedSecret(own, other);
  if (secret) return secret;
  if (own.type === "ec")
    throw openSslError(
      "ERR_OSSL_MISMATCHING_DOMAIN_PARAMETERS",
      "1C8000CB",
      "Provider routines",
      "mismatching domain parameters",
    );
  throw openSslError("ERR_OSSL_FAILED_DURING_DERIVATION", "1C8000A4", "Provider routines", "failed during derivation");
}
