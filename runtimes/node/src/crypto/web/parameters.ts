// WebCrypto's arguments: algorithms, their members, and the errors for them.

import { isBinary, viewBytes } from "../../bytes";
import { codedError } from "../../errors";
import { refuse } from "../../refusals";
import { digestNamed, type Digest } from "../digests";

const SIGNING = ["sign", "verify"];
const WRAPPING = ["wrapKey", "unwrapKey"];
const ENCRYPTING = ["encrypt", "decrypt", ...WRAPPING];
const DERIVING = ["deriveKey", "deriveBits"];

/** Each algorithm that has keys, with what they may be used for. */
export const USAGES: Record<string, string[]> = {
  HMAC: SIGNING,
  "AES-GCM": ENCRYPTING,
  "AES-CBC": ENCRYPTING,
  "AES-CTR": ENCRYPTING,
  "AES-KW": WRAPPING,
  PBKDF2: DERIVING,
  HKDF: DERIVING,
  ECDSA: SIGNING,
  ECDH: DERIVING,
  Ed25519: SIGNING,
  X25519: DERIVING,
  "RSASSA-PKCS1-v1_5": SIGNING,
  "RSA-PSS": SIGNING,
  "RSA-OAEP": ENCRYPTING,
};
const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];

export interface Parameters extends Record<string, unknown> {
  name: string;
}

export const notSupported = (message: string) => new DOMException(message, "NotSupportedError");
export const invalidAccess = (message: string) => new DOMException(message, "InvalidAccessError");
export const dataError = (message: string) => new DOMException(message, "DataError");
export const operationError = (message = "The operation failed for an operation-specific reason") =>
  new DOMException(message, "OperationError");
export const unrecognized = () => notSupported("Unrecognized algorithm name");

export function required(parameters: Record<string, unknown>, member: string): unknown {
  const value = parameters[member];
  if (value !== undefined) return value;
  throw codedError(
    TypeError,
    "ERR_MISSING_OPTION",
    `Failed to normalize algorithm: passed algorithm can not be converted because '${member}' is required.`,
  );
}

function normalize(algorithm: unknown, names: string[]): Parameters {
  const given = (
    typeof algorithm === "object" && algorithm !== null ? algorithm : { name: String(algorithm) }
  ) as Record<string, unknown>;
  const asked = String(required(given, "name")).toUpperCase();
  const name = names.find((name) => name.toUpperCase() === asked);
  if (name) return Object.create(given, { name: { value: name } }) as Parameters;
  throw asked === "ED448" || asked === "X448" ? refuse(`${given.name} keys`, "use Ed25519 or X25519") : unrecognized();
}

/** With its name spelled as in the standard. With `usage`, it must be an algorithm for that. */
export function parametersOf(algorithm: unknown, usage?: string): Parameters {
  return normalize(
    algorithm,
    Object.keys(USAGES).filter((name) => !usage || USAGES[name]!.includes(usage)),
  );
}

export const hashNameOf = (hash: unknown) => normalize(hash, HASHES).name;
export const digestIn = (parameters: object): Digest =>
  digestNamed(hashNameOf(required(parameters as Parameters, "hash")));

/** `what` begins the error's message. */
export function bytesIn(value: unknown, what: string): Uint8Array {
  if (isBinary(value)) return viewBytes(value);
  throw codedError(
    TypeError,
    "ERR_INVALID_ARG_TYPE",
    `${what} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`,
  );
}

export function bytesMember(parameters: Parameters, member: string, fallback?: Uint8Array): Uint8Array {
  if (fallback && parameters[member] === undefined) return fallback;
  return bytesIn(required(parameters, member), `Failed to normalize algorithm: '${member}' of the passed algorithm`);
}

export function numberMember(parameters: Parameters, member: string): number {
  const number = Math.trunc(Number(required(parameters, member)));
  if (number >= 0 && number < 2 ** 32) return number;
  throw codedError(
    TypeError,
    "ERR_OUT_OF_RANGE",
    `Failed to normalize algorithm: '${member}' of the passed algorithm is outside the expected range of 0 to 4294967295.`,
  );
}
