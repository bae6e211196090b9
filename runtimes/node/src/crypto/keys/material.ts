// What an asymmetric key consists of, whatever its format was.

import type { Buffer } from "node:buffer";
import { asBuffer } from "../arguments";
import { checkedSecret, edwards, type Curve } from "./curves";
import { toBigInt } from "./der";
import { freshBytes } from "../random";

export const OCTET_KEY_LENGTH = 32;

export interface RsaKey {
  type: "rsa";
  /** n and e, and for a private key d, p, q, dp, dq and qi. */
  numbers: Buffer[];
}

export interface EcKey {
  type: "ec";
  curve: Curve;
  /** Not compressed. */
  point: Uint8Array;
  secret?: Uint8Array;
}

export interface OctetKey {
  type: "ed25519" | "x25519";
  point: Uint8Array;
  secret?: Uint8Array;
}

export type Key = RsaKey | EcKey | OctetKey;

export const isPrivate = (key: Key) => (key.type === "rsa" ? key.numbers.length > 2 : key.secret !== undefined);
export const publicPart = (key: Key): Key =>
  key.type === "rsa" ? { ...key, numbers: key.numbers.slice(0, 2) } : { ...key, secret: undefined };
export const modulusLength = (key: RsaKey) => toBigInt(key.numbers[0]!).toString(2).length;

export function ecKeyOf(curve: Curve, secret: Uint8Array): EcKey {
  return { type: "ec", curve, secret, point: curve.arithmetic().getPublicKey(secret, false) };
}

export function octetKeyOf(type: OctetKey["type"], secret: Uint8Array): OctetKey {
  return { type, secret, point: edwards()[type].getPublicKey(secret) };
}

export function newEcKey(curve: Curve): EcKey {
  const { utils, lengths } = curve.arithmetic();
  return ecKeyOf(curve, checkedSecret(curve, utils.randomSecretKey(freshBytes(lengths.seed!)))!);
}

export const newOctetKey = (type: OctetKey["type"]) => octetKeyOf(type, freshBytes(OCTET_KEY_LENGTH));

/** Undefined unless the keys are of one curve, and the other's point gives a secret. */
export function sharedSecret(own: Key, other: Key): Buffer | undefined {
  if (own.type === "ec" && other.type === "ec" && own.curve === other.curve) {
    return asBuffer(own.curve.arithmetic().getSharedSecret(own.secret!, other.point, true).slice(1));
  }
  try {
    return own.type === "x25519" && other.type === "x25519"
      ? asBuffer(edwards().x25519.getSharedSecret(own.secret!, other.point))
      : undefined;
  } catch {
    return undefined;
  }
}
