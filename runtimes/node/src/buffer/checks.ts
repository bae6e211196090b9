// The argument checks that Buffer's functions share.

import { codedError, invalidArgType, validateInteger } from "../errors";
import { isUint8Array } from "../util/types";

export const MAX_LENGTH = Number.MAX_SAFE_INTEGER;

export function outOfBounds(name?: string): RangeError {
  const message = name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds";
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
}

export function validateBytes(value: unknown, name: string): asserts value is Uint8Array {
  if (!isUint8Array(value)) throw invalidArgType(name, ["Buffer", "Uint8Array"], value);
}

export function validateOffset(value: unknown, name: string, max = MAX_LENGTH): asserts value is number {
  validateInteger(value, name, 0, max);
}
