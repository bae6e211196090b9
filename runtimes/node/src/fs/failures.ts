// Inside fs a failure is a negative number, since making an Error costs more than most calls.

import type { Status } from "../native/filesystem";
import { errno } from "../os/constants";

export const EACCES = -errno.EACCES;
export const EBADF = -errno.EBADF;
export const EBUSY = -errno.EBUSY;
export const EEXIST = -errno.EEXIST;
export const EINVAL = -errno.EINVAL;
export const EIO = -errno.EIO;
export const EISDIR = -errno.EISDIR;
export const ELOOP = -errno.ELOOP;
export const EMFILE = -errno.EMFILE;
export const ENOENT = -errno.ENOENT;
export const ENOSYS = -errno.ENOSYS;
export const ENOTDIR = -errno.ENOTDIR;
export const ENOTEMPTY = -errno.ENOTEMPTY;
export const ENOTSUP = -errno.ENOTSUP;
export const EPERM = -errno.EPERM;
export const ESPIPE = -errno.ESPIPE;
export const EXDEV = -errno.EXDEV;

const DESCRIPTIONS = {
  EACCES: "permission denied",
  EAGAIN: "resource temporarily unavailable",
  EALREADY: "connection already in progress",
  EBADF: "bad file descriptor",
  EBUSY: "resource busy or locked",
  EEXIST: "file already exists",
  EFBIG: "file too large",
  EILSEQ: "illegal byte sequence",
  EINTR: "interrupted system call",
  EINVAL: "invalid argument",
  EIO: "i/o error",
  EISDIR: "illegal operation on a directory",
  ELOOP: "too many symbolic links encountered",
  EMFILE: "too many open files",
  EMLINK: "too many links",
  ENAMETOOLONG: "name too long",
  ENODEV: "no such device",
  ENOENT: "no such file or directory",
  ENOMEM: "not enough memory",
  ENOSPC: "no space left on device",
  ENOSYS: "function not implemented",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  ENOTSUP: "operation not supported on socket",
  ENXIO: "no such device or address",
  EOVERFLOW: "value too large for defined data type",
  EPERM: "operation not permitted",
  EPIPE: "broken pipe",
  EROFS: "read-only file system",
  ESPIPE: "invalid seek",
  ETXTBSY: "text file is busy",
  EXDEV: "cross-device link not permitted",
};
export const DESCRIBED = new Map(
  Object.entries(DESCRIPTIONS).map((entry) => [-errno[entry[0] as keyof typeof errno], entry]),
);

export function systemError(status: Status, syscall: string, path?: string, dest?: string): NodeJS.ErrnoException {
  const [code, description] = DESCRIBED.get(status) ?? ["UNKNOWN", "unknown error"];
  const paths = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  const error: NodeJS.ErrnoException & { dest?: string } = new Error(`${code}: ${description}, ${syscall}${paths}`);
  error.errno = status;
  error.code = code;
  error.syscall = syscall;
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

export function failed(result: unknown): result is Status {
  return typeof result === "number" && result < 0;
}

/** The count, or else it throws. */
export function check(status: Status, syscall: string, path?: string, dest?: string): number {
  if (status < 0) throw systemError(status, syscall, path, dest);
  return status;
}

/** The value, or else it throws. */
export function unwrap<T extends object | string>(result: T | Status, syscall: string, path?: string): T {
  if (typeof result === "number") throw systemError(result, syscall, path);
  return result;
}

/** What Node calls a SystemError: a refusal of its own, worded like one of the system's. */
export function ruleError(
  code: string,
  summary: string,
  info: { code: keyof typeof errno; message: string; path: string; syscall: string },
): Error {
  const { syscall, path } = info;
  const error = new Error(`${summary}: ${syscall} returned ${info.code} (${info.message}) ${path}`);
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  return Object.assign(error, {
    code,
    info: { ...info, errno: errno[info.code] },
    errno: errno[info.code],
    syscall,
    path,
  });
}

/** Node throws for a bad argument even where it reports other failures to a callback. */
export function isBadArgument(error: unknown): boolean {
  return error instanceof TypeError || (error instanceof RangeError && !("syscall" in error));
}
