// Keys in the structures of PKCS #1, SEC 1, SPKI and PKCS #8.

import type { Buffer } from "node:buffer";
import { refuse } from "../../refusals";
import { checkedSecret, convertPoint, CURVES, type Curve } from "./curves";
import * as der from "./der";
import { ecKeyOf, isPrivate, OCTET_KEY_LENGTH, octetKeyOf, type EcKey, type Key, type RsaKey } from "./material";

const OBJECT_IDS = { rsa: "2a864886f70d010101", ec: "2a8648ce3d0201", ed25519: "2b6570", x25519: "2b656e" };
const RSA_PRIVATE_FIELDS = 9;
const version = (number: number) => der.integer(Uint8Array.of(number));
const fieldsIn = (bytes: Buffer) => der.fieldsOf(der.readElement(bytes));

function curveOf(parameters: der.Element | undefined): Curve {
  const id = der.objectIdOf(parameters);
  const curve = CURVES.find(({ objectId }) => objectId === id);
  if (!curve) throw refuse("keys of this curve", "use one that crypto.getCurves() lists");
  return curve;
}

function readAlgorithm(element: der.Element | undefined): [Key["type"], parameters: der.Element | undefined] {
  const [name, parameters] = der.fieldsOf(element);
  const id = der.objectIdOf(name);
  const type = (Object.keys(OBJECT_IDS) as Key["type"][]).find((type) => OBJECT_IDS[type] === id);
  if (!type) throw refuse("keys of this type", "use RSA, EC, Ed25519 or X25519");
  return [type, parameters];
}

function writeAlgorithm(key: Key): Buffer {
  const parameters =
    key.type === "rsa" ? [der.element(der.NULL)] : key.type === "ec" ? [der.objectId(key.curve.objectId)] : [];
  return der.sequence(der.objectId(OBJECT_IDS[key.type]), ...parameters);
}

export function readPkcs1(bytes: Buffer): RsaKey {
  const numbers = fieldsIn(bytes).map(der.integerOf);
  if (numbers.length !== 2 && numbers.length !== RSA_PRIVATE_FIELDS) throw der.undecodable();
  return { type: "rsa", numbers: numbers.length === 2 ? numbers : numbers.slice(1) };
}

export function writePkcs1(key: RsaKey): Buffer {
  return der.sequence(...(isPrivate(key) ? [version(0)] : []), ...key.numbers.map(der.integer));
}

export function readSec1(bytes: Buffer, curve?: Curve): EcKey {
  const [, number, ...optional] = fieldsIn(bytes);
  const field = (index: number) => {
    const found = optional.find(({ tag }) => tag === der.FIELD_0 + index);
    return found && der.readElement(found.content);
  };
  curve ??= curveOf(field(0));
  const secret = checkedSecret(curve, der.contentOf(number, der.OCTET_STRING));
  if (!secret) throw der.undecodable();
  return field(1) ? { ...readPoint(curve, der.bitsOf(field(1))), secret } : ecKeyOf(curve, secret);
}

export function writeSec1(key: EcKey, namesCurve = true): Buffer {
  const curve = namesCurve ? [der.element(der.FIELD_0, der.objectId(key.curve.objectId))] : [];
  return der.sequence(
    version(1),
    der.element(der.OCTET_STRING, key.secret!),
    ...curve,
    der.element(der.FIELD_0 + 1, der.bitString(key.point)),
  );
}

export function readPoint(curve: Curve, bytes: Uint8Array): EcKey {
  const point = convertPoint(curve, bytes);
  if (!point) throw der.undecodable();
  return { type: "ec", curve, point };
}

function readKeyInfo(info: der.Element | undefined): Key {
  const [algorithm, content] = der.fieldsOf(info);
  const bits = der.bitsOf(content);
  const [type, parameters] = readAlgorithm(algorithm);
  if (type === "rsa") return { type, numbers: readPkcs1(bits).numbers.slice(0, 2) };
  if (type === "ec") return readPoint(curveOf(parameters), bits);
  if (bits.length !== OCTET_KEY_LENGTH) throw der.undecodable();
  return { type, point: bits };
}

export const readSpki = (bytes: Buffer) => readKeyInfo(der.readElement(bytes));

export function writeSpki(key: Key): Buffer {
  return der.sequence(writeAlgorithm(key), der.bitString(key.type === "rsa" ? writePkcs1(key) : key.point));
}

/** The key follows the serial number, the signature's algorithm, the issuer, the validity and the subject. */
export function readCertificate(bytes: Buffer): Key {
  const fields = der.fieldsOf(fieldsIn(bytes)[0]);
  return readKeyInfo(fields.filter(({ tag }) => tag !== der.FIELD_0)[5]);
}

export function readPkcs8(bytes: Buffer): Key {
  const [, algorithm, content] = fieldsIn(bytes);
  const inner = der.contentOf(content, der.OCTET_STRING);
  const [type, parameters] = readAlgorithm(algorithm);
  if (type === "ec") return readSec1(inner, curveOf(parameters));
  if (type === "rsa") {
    const key = readPkcs1(inner);
    if (isPrivate(key)) return key;
  } else {
    const secret = der.contentOf(der.readElement(inner), der.OCTET_STRING);
    if (secret.length === OCTET_KEY_LENGTH) return octetKeyOf(type, secret);
  }
  throw der.undecodable();
}

export function writePkcs8(key: Key): Buffer {
  const inner =
    key.type === "rsa"
      ? writePkcs1(key)
      : key.type === "ec"
        ? writeSec1(key, false)
        : der.element(der.OCTET_STRING, key.secret!);
  return der.sequence(version(0), writeAlgorithm(key), der.element(der.OCTET_STRING, inner));
}
