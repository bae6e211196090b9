// The causes of a failed `fetch`, which in Node come from the package undici.

import type { Failure } from "../http/failures";

const KINDS = {
  InvalidArgumentError: ["UND_ERR_INVALID_ARG", "Invalid Argument Error"],
  NotSupportedError: ["UND_ERR_NOT_SUPPORTED", "Not supported error"],
  RequestContentLengthMismatchError: [
    "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH",
    "Request body length does not match content-length header",
  ],
  SocketError: ["UND_ERR_SOCKET", "other side closed"],
} as const;

export function undiciError(name: keyof typeof KINDS, message: string = KINDS[name][1]): Error {
  return Object.assign(new Error(message), { name, code: KINDS[name][0] });
}

export const causeOf = (failure: Failure): unknown => (failure.isHangUp ? undiciError("SocketError") : failure.error);

export const abortReason = (signal: AbortSignal): unknown =>
  signal.reason ?? new DOMException("This operation was aborted", "AbortError");
