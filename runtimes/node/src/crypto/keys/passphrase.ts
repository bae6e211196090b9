// PKCS #8 under a passphrase: PBES2, with PBKDF2 and a cipher in CBC mode.

import type { Buffer } from "node:buffer";
import { digest as native } from "../../native/digest";
import { refuse } from "../../refusals";
import { algorithmNamed, convertAll, type Algorithm } from "../ciphers";
import { digestNamed } from "../digests";
import { freshBytes } from "../random";
import * as der from "./der";

/** OpenSSL's choices. */
const ITERATIONS = 2048;
const SALT_LENGTH = 16;

const PBES2 = "2a864886f70d01050d";
const PBKDF2 = "2a864886f70d01050c";
const HMACS = {
  sha1: "2a864886f70d0207",
  sha256: "2a864886f70d0209",
  sha384: "2a864886f70d020a",
  sha512: "2a864886f70d020b",
};
const CIPHERS: Record<string, string> = {
  "aes-128-cbc": "608648016503040102",
  "aes-192-cbc": "608648016503040116",
  "aes-256-cbc": "60864801650304012a",
  "des-ede3-cbc": "2a864886f70d0307",
};

export const unknownProtection = () =>
  refuse("this way to encrypt a private key", "convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc`");

function nameIn(table: Record<string, string>, element: der.Element | undefined): string {
  const name = Object.keys(table).find((name) => table[name] === der.objectIdOf(element));
  if (!name) throw unknownProtection();
  return name;
}

function parametersOf(element: der.Element | undefined, id: string): der.Element[] {
  const [name, parameters] = der.fieldsOf(element);
  nameIn({ id }, name);
  return der.fieldsOf(parameters);
}

function deriveKey(
  cipher: Algorithm,
  passphrase: Uint8Array,
  salt: Uint8Array,
  digest: string,
  iterations: number,
): Uint8Array {
  const key = new Uint8Array(cipher.keyLength);
  native.pbkdf2(key, passphrase, salt, digestNamed(digest).id, iterations);
  return key;
}

/** A key that is not encrypted begins with its version. */
export const isEncrypted = (bytes: Buffer) => der.fieldsOf(der.readElement(bytes))[0]?.tag === der.SEQUENCE;

export function decryptPkcs8(bytes: Buffer, passphrase: Uint8Array): Buffer {
  const [scheme, content] = der.fieldsOf(der.readElement(bytes));
  const [derivation, encryption] = parametersOf(scheme, PBES2);
  const [salt, iterations, ...optional] = parametersOf(derivation, PBKDF2);
  const hmac = optional.find(({ tag }) => tag === der.SEQUENCE);
  const digest = hmac ? nameIn(HMACS, der.fieldsOf(hmac)[0]) : "sha1";
  const [cipherId, iv] = der.fieldsOf(encryption);
  const cipher = algorithmNamed(nameIn(CIPHERS, cipherId));
  const key = deriveKey(
    cipher,
    passphrase,
    der.contentOf(salt, der.OCTET_STRING),
    digest,
    Number(der.toBigInt(der.integerOf(iterations))),
  );
  return convertAll(cipher, false, key, der.contentOf(iv, der.OCTET_STRING), der.contentOf(content, der.OCTET_STRING));
}

export function encryptPkcs8(bytes: Buffer, cipherName: string, passphrase: Uint8Array): Buffer {
  const cipher = algorithmNamed(cipherName);
  const cipherId = CIPHERS[cipher.name];
  if (!cipherId) throw unknownProtection();
  const [salt, iv] = [freshBytes(SALT_LENGTH), freshBytes(cipher.ivLength)];
  const octets = (content: Uint8Array) => der.element(der.OCTET_STRING, content);
  const named = (id: string, parameters: Buffer) => der.sequence(der.objectId(id), parameters);
  const derivation = der.sequence(
    octets(salt),
    der.integer(der.fromNumber(ITERATIONS)),
    named(HMACS.sha256, der.element(der.NULL)),
  );
  const content = convertAll(cipher, true, deriveKey(cipher, passphrase, salt, "sha256", ITERATIONS), iv, bytes);
  return der.sequence(
    named(PBES2, der.sequence(named(PBKDF2, derivation), named(cipherId, octets(iv)))),
    octets(content),
  );
}
