// Node's options for reading and writing a key: `format`, `type`, `cipher` and `passphrase`.

import { Buffer } from "node:buffer";
import { isBinary } from "../../bytes";
import { codedError, invalidArgValue, plainCodedError } from "../../errors";
import { asBuffer, bytesOf, openSslError } from "../arguments";
import { readPem, undecodable, writePem } from "./der";
import { writeJwk, type Jwk } from "./jwk";
import { isPrivate, type Key } from "./material";
import { decryptPkcs8, encryptPkcs8, isEncrypted, unknownProtection } from "./passphrase";
import {
  readCertificate,
  readPkcs1,
  readPkcs8,
  readSec1,
  readSpki,
  writePkcs1,
  writePkcs8,
  writeSec1,
  writeSpki,
} from "./structures";

export interface Encoding {
  format?: string;
  type?: string;
  cipher?: string;
  passphrase?: unknown;
  /** Of the strings among these options. */
  encoding?: string;
}

type Reader = (der: Buffer) => Key;

const PRIVATE_LABELS: Record<string, Reader> = {
  "PRIVATE KEY": readPkcs8,
  "RSA PRIVATE KEY": readPkcs1,
  "EC PRIVATE KEY": readSec1,
};
const PUBLIC_LABELS: Record<string, Reader> = {
  "PUBLIC KEY": readSpki,
  "RSA PUBLIC KEY": readPkcs1,
  CERTIFICATE: readCertificate,
};
const ENCRYPTED_LABEL = "ENCRYPTED PRIVATE KEY";

const passphraseOf = ({ passphrase, encoding }: Encoding) => bytesOf(passphrase, "key.passphrase", encoding);

function readFromPem(text: string, options: Encoding, wantsPrivate: boolean): Key {
  for (const { label, body } of readPem(text)) {
    const der = Buffer.from(body, "base64");
    if (label === ENCRYPTED_LABEL) {
      if (options.passphrase !== undefined) return readPkcs8(decryptPkcs8(der, passphraseOf(options)));
      throw openSslError(
        "ERR_OSSL_CRYPTO_INTERRUPTED_OR_CANCELLED",
        "07880109",
        "common libcrypto routines",
        "interrupted or cancelled",
      );
    }
    if (body.includes("Proc-Type:")) throw unknownProtection();
    const read = PRIVATE_LABELS[label] ?? (wantsPrivate ? undefined : PUBLIC_LABELS[label]);
    if (read) return read(der);
  }
  throw undecodable();
}

function readFromDer(der: Buffer, options: Encoding, wantsPrivate: boolean): Key {
  const { type } = options;
  if (type === "spki" && !wantsPrivate) return readSpki(der);
  if (type === "pkcs1") return readPkcs1(der);
  if (type === "sec1") return readSec1(der);
  if (type !== "pkcs8") throw invalidArgValue("options.type", type);
  if (!isEncrypted(der)) return readPkcs8(der);
  if (options.passphrase === undefined)
    throw plainCodedError(TypeError, "ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
  return readPkcs8(decryptPkcs8(der, passphraseOf(options)));
}

/** Where a public key will do, the result may still be private. */
export function readKey(bytes: Uint8Array, options: Encoding, wantsPrivate: boolean): Key {
  const { format = "pem" } = options;
  if (format !== "pem" && format !== "der") throw invalidArgValue("options.format", format);
  const key =
    format === "pem"
      ? readFromPem(asBuffer(bytes).toString("latin1"), options, wantsPrivate)
      : readFromDer(Buffer.from(bytes), options, wantsPrivate);
  if (wantsPrivate && !isPrivate(key)) throw undecodable();
  return key;
}

function structureOf(key: Key, type: string | undefined, name: string): [label: string, der: Buffer] {
  const incompatible = (keys: string) =>
    codedError(
      Error,
      "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS",
      `The selected key encoding ${type} can only be used for ${keys} keys.`,
    );
  if (type === "spki" && !isPrivate(key)) return ["PUBLIC KEY", writeSpki(key)];
  if (type === "pkcs8" && isPrivate(key)) return ["PRIVATE KEY", writePkcs8(key)];
  if (type === "pkcs1") {
    if (key.type !== "rsa") throw incompatible("RSA");
    return [isPrivate(key) ? "RSA PRIVATE KEY" : "RSA PUBLIC KEY", writePkcs1(key)];
  }
  if (type !== "sec1" || !isPrivate(key)) throw invalidArgValue(`${name}.type`, type);
  if (key.type !== "ec") throw incompatible("EC");
  return ["EC PRIVATE KEY", writeSec1(key)];
}

/** `name` is what errors call the options. */
export function writeKey(key: Key, options: Encoding, name = "options"): Buffer | string | Jwk {
  const { format, type, cipher, passphrase } = options;
  if (format === "jwk") {
    if (passphrase === undefined || !isPrivate(key)) return writeJwk(key);
    throw codedError(
      Error,
      "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS",
      "The selected key encoding jwk does not support encryption.",
    );
  }
  if (format !== "pem" && format !== "der") throw invalidArgValue(`${name}.format`, format);
  let [label, der] = structureOf(key, type, name);
  if (isPrivate(key) && (cipher ?? passphrase) !== undefined) {
    if (typeof cipher !== "string") throw invalidArgValue(`${name}.cipher`, cipher);
    if (typeof passphrase !== "string" && !isBinary(passphrase))
      throw invalidArgValue(`${name}.passphrase`, passphrase);
    if (type !== "pkcs8") throw unknownProtection();
    [label, der] = [ENCRYPTED_LABEL, encryptPkcs8(der, cipher, passphraseOf(options))];
  }
  return format === "pem" ? writePem(label, der) : asBuffer(new Uint8Array(der));
}
