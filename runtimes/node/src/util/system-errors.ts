// The names and descriptions of `errno` numbers, which are negative in Node.

import { outOfRange, validateNumber } from "../errors";
import { DESCRIBED } from "../fs/failures";
import { errno } from "../os/constants";

const NETWORK_DESCRIPTIONS = {
  EADDRINUSE: "address already in use",
  EADDRNOTAVAIL: "address not available",
  ECANCELED: "operation canceled",
  ECONNABORTED: "software caused connection abort",
  ECONNREFUSED: "connection refused",
  ECONNRESET: "connection reset by peer",
  EHOSTUNREACH: "host is unreachable",
  ENETUNREACH: "network is unreachable",
  ENOTCONN: "socket is not connected",
  ESRCH: "no such process",
  ETIMEDOUT: "connection timed out",
};

export function getSystemErrorMap(): Map<number, [name: string, description: string]> {
  const network = Object.entries(NETWORK_DESCRIPTIONS).map(
    (entry) => [-errno[entry[0] as keyof typeof errno], entry] as const,
  );
  return new Map([...DESCRIBED, ...network]);
}

function check(status: unknown): asserts status is number {
  validateNumber(status, "err");
  if (status >= 0 || !Number.isSafeInteger(status)) throw outOfRange("err", "a negative integer", status);
}

export function getSystemErrorName(status: unknown): string {
  check(status);
  return (
    getSystemErrorMap().get(status)?.[0] ??
    Object.entries(errno).find(([, number]) => number === -status)?.[0] ??
    `Unknown system error ${status}`
  );
}

export function getSystemErrorMessage(status: unknown): string {
  check(status);
  return getSystemErrorMap().get(status)?.[1] ?? `Unknown system error ${status}`;
}
