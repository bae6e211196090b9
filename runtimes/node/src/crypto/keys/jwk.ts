// Asymmetric keys as JSON Web Keys.

import { Buffer } from "node:buffer";
import { plainCodedError, validateOneOf, validateString } from "../../errors";
import { refuse } from "../../refusals";
import { asBuffer } from "../arguments";
import { checkedSecret, convertPoint, findCurve } from "./curves";
import { withoutLeadingZeros } from "./der";
import { OCTET_KEY_LENGTH, octetKeyOf, type Key } from "./material";

export type Jwk = Record<string, unknown>;

const RSA_FIELDS = ["n", "e", "d", "p", "q", "dp", "dq", "qi"];
const UNCOMPRESSED = 4;

export const base64url = (bytes: Uint8Array) => asBuffer(bytes).toString("base64url");
const invalid = (message: string) => plainCodedError(TypeError, "ERR_CRYPTO_INVALID_JWK", message);

function field(jwk: Jwk, name: string): Buffer {
  const text = jwk[name];
  validateString(text, `key.${name}`);
  return Buffer.from(text, "base64url");
}

function readEc(jwk: Jwk, wantsPrivate: boolean): Key {
  validateString(jwk.crv, "key.crv");
  validateOneOf(jwk.crv, "key.crv", ["P-256", "secp256k1", "P-384", "P-521"]);
  const curve = findCurve(jwk.crv)!;
  const coordinates = ["x", "y"].flatMap((name) => {
    const number = withoutLeadingZeros(field(jwk, name));
    return [new Uint8Array(Math.max(0, curve.length - number.length)), number];
  });
  const point = convertPoint(curve, Buffer.concat([Uint8Array.of(UNCOMPRESSED), ...coordinates]));
  const secret = wantsPrivate ? checkedSecret(curve, field(jwk, "d")) : undefined;
  if (!point || (wantsPrivate && !secret)) throw invalid("Invalid JWK EC key");
  return { type: "ec", curve, point, secret };
}

function readOctets(jwk: Jwk, wantsPrivate: boolean): Key {
  validateString(jwk.crv, "key.crv");
  validateOneOf(jwk.crv, "key.crv", ["Ed25519", "Ed448", "X25519", "X448"]);
  if (jwk.crv.endsWith("448")) throw refuse(`${jwk.crv} keys`, "use Ed25519 or X25519");
  const type = jwk.crv === "Ed25519" ? "ed25519" : "x25519";
  const point = field(jwk, "x");
  const bytes = wantsPrivate ? field(jwk, "d") : point;
  if (bytes.length !== OCTET_KEY_LENGTH) throw invalid("Invalid JWK data");
  return wantsPrivate ? octetKeyOf(type, bytes) : { type, point };
}

export function readJwk(jwk: Jwk, wantsPrivate: boolean): Key {
  validateOneOf(jwk.kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (jwk.kty === "EC") return readEc(jwk, wantsPrivate);
  if (jwk.kty === "OKP") return readOctets(jwk, wantsPrivate);
  const names = wantsPrivate ? RSA_FIELDS : RSA_FIELDS.slice(0, 2);
  return { type: "rsa", numbers: names.map((name) => withoutLeadingZeros(field(jwk, name))) };
}

export function writeJwk(key: Key): Jwk {
  if (key.type === "rsa")
    return {
      kty: "RSA",
      ...Object.fromEntries(key.numbers.map((number, index) => [RSA_FIELDS[index], base64url(number)])),
    };
  const secret = key.secret && { d: base64url(key.secret) };
  if (key.type !== "ec")
    return { crv: key.type === "ed25519" ? "Ed25519" : "X25519", ...secret, x: base64url(key.point), kty: "OKP" };
  const [x, y] = [key.point.subarray(1, 1 + key.curve.length), key.point.subarray(1 + key.curve.length)].map(base64url);
  return { kty: "EC", x, y, crv: key.curve.webName, ...secret };
}
