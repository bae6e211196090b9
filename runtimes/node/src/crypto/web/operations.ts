// What WebCrypto does with a key that fits its algorithm.

import { Buffer } from "node:buffer";
import { codedError } from "../../errors";
import { digest as native } from "../../native/digest";
import { rsa } from "../../native/rsa";
import { NO_BYTES } from "../arguments";
import { algorithmNamed, convertAll, Operation, type Algorithm } from "../ciphers";
import { digestNamed, digestOf } from "../digests";
import { sharedSecret, type Key, type RsaKey } from "../keys/material";
import { CryptoKey, materialOf } from "../keys/object";
import { writePkcs1 } from "../keys/structures";
import { signData, verifyData, type Scheme } from "../signatures";
import {
  bytesMember,
  digestIn,
  invalidAccess,
  numberMember,
  operationError,
  required,
  type Parameters,
} from "./parameters";

const AES_BLOCK = 16;
const SHORTEST_GCM_IV = 12;
const TAG_LENGTHS = [32, 64, 96, 104, 112, 120, 128];
const MOST_HKDF_BLOCKS = 255;

function schemeOf(parameters: Parameters, key: CryptoKey): Scheme {
  const { name } = parameters;
  const digest = name === "Ed25519" ? digestNamed("sha512") : digestIn(name === "ECDSA" ? parameters : key.algorithm);
  return {
    digest,
    format: "compact",
    saltLength: name === "RSA-PSS" ? numberMember(parameters, "saltLength") : undefined,
  };
}

export function sign(parameters: Parameters, key: CryptoKey, data: Uint8Array): Uint8Array {
  const [material, scheme] = [materialOf(key), schemeOf(parameters, key)];
  return material instanceof Uint8Array ? digestOf(scheme.digest, data, material) : signData(material, data, scheme);
}

export function verify(parameters: Parameters, key: CryptoKey, signature: Uint8Array, data: Uint8Array): boolean {
  const material = materialOf(key);
  if (material instanceof Uint8Array) return native.equal(sign(parameters, key, data), signature);
  return verifyData(material, data, schemeOf(parameters, key), signature);
}

/** As WebCrypto never says what was wrong with the data. */
function orFail(work: () => Uint8Array | undefined): Uint8Array {
  try {
    const result = work();
    if (result) return result;
  } catch (cause) {
    throw Object.assign(operationError(), { cause });
  }
  throw operationError();
}

function gcm(
  aes: Algorithm,
  encrypts: boolean,
  parameters: Parameters,
  secret: Uint8Array,
  data: Uint8Array,
): Uint8Array {
  const iv = bytesMember(parameters, "iv");
  const additional = bytesMember(parameters, "additionalData", NO_BYTES);
  const tagBits = parameters.tagLength === undefined ? 128 : numberMember(parameters, "tagLength");
  if (iv.length < SHORTEST_GCM_IV) throw operationError();
  if (!TAG_LENGTHS.includes(tagBits)) throw operationError(`${tagBits} is not a valid AES-GCM tag length`);
  const tagLength = tagBits / 8;
  if (!encrypts && data.length < tagLength) throw operationError("The provided data is too small.");
  return orFail(() => {
    const operation = new Operation(aes, encrypts, secret, iv);
    operation.authenticate(additional);
    if (encrypts) return Buffer.concat([operation.update(data), operation.tag(tagLength)]);
    const plain = operation.update(data.subarray(0, -tagLength));
    return native.equal(operation.tag(tagLength), data.subarray(-tagLength)) ? plain : undefined;
  });
}

/** Only the counter's last `length` bits count, and they wrap around without a carry. */
function ctr(aes: Algorithm, parameters: Parameters, secret: Uint8Array, data: Uint8Array): Uint8Array {
  const [counter, bits] = [bytesMember(parameters, "counter"), numberMember(parameters, "length")];
  if (counter.length !== AES_BLOCK) throw operationError(`algorithm.counter must contain exactly ${AES_BLOCK} bytes`);
  if (bits === 0 || bits > 8 * AES_BLOCK) throw operationError("AES-CTR algorithm.length must be between 1 and 128");
  if (data.length > AES_BLOCK * 2 ** bits) throw operationError();
  const [start, period] = [BigInt(`0x${Buffer.from(counter).toString("hex")}`), 1n << BigInt(bits)];
  const beforeWrap = Math.min(data.length, AES_BLOCK * Number(period - (start % period)));
  const wrapped = Buffer.from((start - (start % period)).toString(16).padStart(2 * AES_BLOCK, "0"), "hex");
  return Buffer.concat([
    convertAll(aes, true, secret, counter, data.subarray(0, beforeWrap)),
    convertAll(aes, true, secret, wrapped, data.subarray(beforeWrap)),
  ]);
}

export function convert(encrypts: boolean, parameters: Parameters, key: CryptoKey, data: Uint8Array): Uint8Array {
  const { name } = parameters;
  const material = materialOf(key);
  if (!(material instanceof Uint8Array)) {
    const label = bytesMember(parameters, "label", NO_BYTES);
    return orFail(() =>
      (encrypts ? rsa.encrypt : rsa.decrypt)(writePkcs1(material as RsaKey), data, digestIn(key.algorithm).id, label),
    );
  }
  if (name === "AES-KW") {
    const { aeskw } = require("./key-wrap") as typeof import("./key-wrap");
    return orFail(() => aeskw(material)[encrypts ? "encrypt" : "decrypt"](data));
  }
  const aes = algorithmNamed(name.replace("-", `-${8 * material.length}-`));
  if (name === "AES-GCM") return gcm(aes, encrypts, parameters, material, data);
  if (name === "AES-CTR") return ctr(aes, parameters, material, data);
  const iv = bytesMember(parameters, "iv");
  if (iv.length !== AES_BLOCK) throw operationError(`algorithm.iv must contain exactly ${AES_BLOCK} bytes`);
  return orFail(() => convertAll(aes, encrypts, material, iv, data));
}

function agree(parameters: Parameters, key: CryptoKey, bits: number | null): Uint8Array {
  const other = required(parameters, "public");
  if (!(other instanceof CryptoKey))
    throw codedError(
      TypeError,
      "ERR_INVALID_ARG_TYPE",
      "Failed to normalize algorithm: 'public' of the passed algorithm is not of type CryptoKey.",
    );
  if (other.type !== "public") throw invalidAccess("algorithm.public must be a public key");
  if (other.algorithm.name !== key.algorithm.name)
    throw invalidAccess("The public and private keys must be of the same type");
  if (other.algorithm.namedCurve !== key.algorithm.namedCurve) throw invalidAccess("Named curve mismatch");
  const secret = orFail(() => sharedSecret(materialOf(key) as Key, materialOf(other) as Key));
  if (bits === null) return secret;
  if (bits > 8 * secret.length) throw operationError("derived bit length is too small");
  if (bits % 8 !== 0) secret[bits >> 3]! &= 0xff00 >> (bits % 8);
  return secret.subarray(0, Math.ceil(bits / 8));
}

export function deriveBits(parameters: Parameters, key: CryptoKey, bits: number | null): Uint8Array {
  const material = materialOf(key);
  if (!(material instanceof Uint8Array)) return agree(parameters, key, bits);
  const [digest, salt] = [digestIn(parameters), bytesMember(parameters, "salt")];
  if (bits === null) throw operationError("length cannot be null");
  if (bits % 8 !== 0) throw operationError("length must be a multiple of 8");
  const output = new Uint8Array(bits / 8);
  if (parameters.name === "HKDF") {
    if (output.length > MOST_HKDF_BLOCKS * digest.length) throw operationError();
    native.hkdf(output, material, salt, digest.id, bytesMember(parameters, "info"));
  } else {
    const iterations = numberMember(parameters, "iterations");
    if (iterations === 0) throw operationError("iterations cannot be zero");
    native.pbkdf2(output, material, salt, digest.id, iterations);
  }
  return output;
}
