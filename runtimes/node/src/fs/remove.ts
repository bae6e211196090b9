// Removing files, folders and trees.

import { validateBoolean, validateInt32, validateObject, validateUint32 } from "../errors";
import { filesystem, type Status } from "../native/filesystem";
import { toPath } from "./arguments";
import { constants } from "./constants";
import {
  check,
  EACCES,
  EBUSY,
  EEXIST,
  EINVAL,
  EISDIR,
  ENOENT,
  ENOTDIR,
  ENOTEMPTY,
  EPERM,
  ruleError,
  unwrap,
} from "./failures";
import { list } from "./folders";
import { childOf } from "./mounts";
import { forgetting } from "./permissions";
import { changeAt, kindOf } from "./resolve";

const { S_IFDIR, S_IFLNK } = constants;
const ENDS_IN_DOT = /(?:^|\/)\.\/*$/;
/** The top of a mount is busy. It can be emptied, though not removed. */
const MAY_BE_FULL = [ENOTEMPTY, EEXIST, EBUSY];

interface Removal {
  force?: boolean;
  recursive?: boolean;
  maxRetries?: number;
  retryDelay?: number;
}

/** Linux's answer, which hosts on other systems and the folders outside the mounts do not give by themselves. */
function explain(status: Status, path: string, wrongKind: Status): Status {
  if (status !== EPERM && status !== EACCES) return status;
  const kind = kindOf(path, false);
  return kind < 0 ? kind : (kind === S_IFDIR) === (wrongKind === EISDIR) ? wrongKind : status;
}

export function unlink(path: string): Status {
  const status = changeAt(path, (place) => forgetting(place, () => filesystem.unlink(place.base, place.relative)));
  return explain(status, path, EISDIR);
}

function removeFolder(path: string): Status {
  if (ENDS_IN_DOT.test(path)) return EINVAL;
  if (path.endsWith("/") && kindOf(path.replace(/\/+$/, ""), false) === S_IFLNK) return ENOTDIR;
  const status = changeAt(path, (place) =>
    place.relative === "." ? EBUSY : forgetting(place, () => filesystem.removeFolder(place.base, place.relative)),
  );
  return explain(status, path, ENOTDIR);
}

/** What is gone by the time it is reached is no failure. */
export function removeTree(path: string, kind: number): void {
  let status = kind === S_IFDIR ? removeFolder(path) : unlink(path);
  // As in Node, any other failure leaves the entries alone. That spares `/`, `.` and what a link leads to.
  if (kind === S_IFDIR && MAY_BE_FULL.includes(status)) {
    const entries = list(path);
    if (entries === ENOENT) return;
    for (const [name, its] of unwrap(entries, "scandir", path)) removeTree(childOf(path, name), its);
    status = removeFolder(path);
  }
  if (status !== ENOENT) check(status, kind === S_IFDIR ? "rmdir" : "unlink", path);
}

function toRemoval(options: unknown = {}): Removal {
  validateObject(options, "options");
  const { force = false, recursive = false, maxRetries = 0, retryDelay = 0 } = options as Removal;
  validateBoolean(recursive, "options.recursive");
  validateInt32(retryDelay, "options.retryDelay", 0);
  validateUint32(maxRetries, "options.maxRetries");
  validateBoolean(force, "options.force");
  return { force, recursive };
}

export function unlinkSync(path: unknown): void {
  const name = toPath(path);
  check(unlink(name), "unlink", name);
}

export function rmdirSync(path: unknown, options?: unknown): void {
  const [name, { recursive }] = [toPath(path), toRemoval(options)];
  if (recursive && check(kindOf(name, false), "lstat", name) === S_IFDIR) return removeTree(name, S_IFDIR);
  check(removeFolder(name), "rmdir", name);
}

export function rmSync(path: unknown, options?: unknown): void {
  const [name, { force, recursive }] = [toPath(path), toRemoval(options)];
  const kind = kindOf(name, false);
  if (force && kind === ENOENT) return;
  if (check(kind, force && recursive ? "unlink" : "lstat", name) === S_IFDIR && !recursive) {
    const info = { code: "EISDIR", message: "is a directory", path: name, syscall: "rm" } as const;
    throw ruleError("ERR_FS_EISDIR", "Path is a directory", info);
  }
  removeTree(name, kind);
}
