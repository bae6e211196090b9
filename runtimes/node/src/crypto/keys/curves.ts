// The elliptic curves. Their arithmetic comes from @noble/curves, which is evaluated when a program first needs it.

import type { ECDSA } from "@noble/curves/abstract/weierstrass.js";

type Nist = typeof import("@noble/curves/nist.js");
type Koblitz = typeof import("@noble/curves/secp256k1.js");
type Edwards = typeof import("./edwards");

export interface Curve {
  name: string;
  /** In JWK and WebCrypto. */
  webName: string;
  objectId: string;
  /** Of a coordinate, and of a private key. */
  length: number;
  arithmetic(): ECDSA;
}

const nist = () => require("@noble/curves/nist.js") as Nist;
const koblitz = () => require("@noble/curves/secp256k1.js") as Koblitz;
export const edwards = () => require("./edwards") as Edwards;

export const CURVES: Curve[] = [
  { name: "prime256v1", webName: "P-256", objectId: "2a8648ce3d030107", length: 32, arithmetic: () => nist().p256 },
  {
    name: "secp256k1",
    webName: "secp256k1",
    objectId: "2b8104000a",
    length: 32,
    arithmetic: () => koblitz().secp256k1,
  },
  { name: "secp384r1", webName: "P-384", objectId: "2b81040022", length: 48, arithmetic: () => nist().p384 },
  { name: "secp521r1", webName: "P-521", objectId: "2b81040023", length: 66, arithmetic: () => nist().p521 },
];

export const getCurves = () => CURVES.map(({ name }) => name);
export const findCurve = (name: unknown) => CURVES.find((curve) => curve.name === name || curve.webName === name);

/** Undefined unless `point` is on the curve. */
export function convertPoint(curve: Curve, point: Uint8Array, compresses = false): Uint8Array | undefined {
  try {
    return curve.arithmetic().Point.fromBytes(point).toBytes(compresses);
  } catch {
    return undefined;
  }
}

/** At the curve's length, or undefined unless it is a private key of the curve. */
export function checkedSecret(curve: Curve, number: Uint8Array): Uint8Array | undefined {
  while (number[0] === 0) number = number.subarray(1);
  if (number.length > curve.length) return undefined;
  const secret = new Uint8Array(curve.length);
  secret.set(number, curve.length - number.length);
  return curve.arithmetic().utils.isValidSecretKey(secret) ? secret : undefined;
}
