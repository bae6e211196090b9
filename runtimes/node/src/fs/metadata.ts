// What is known about a file, and changing it: size, times, permissions and owner.

import { invalidArgType, outOfRange, validateInteger } from "../errors";
import { filesystem, type Status } from "../native/filesystem";
import { USER } from "../os/user";
import { refuse } from "../refusals";
import { toMode, toPath, toSeconds } from "./arguments";
import { constants } from "./constants";
import { fileOf, openFile } from "./descriptors";
import { check, EACCES, EINVAL, ENOENT, ENOSYS, ENOTDIR, EPERM, systemError, unwrap } from "./failures";
import { isDevice, OUTSIDE, type Place } from "./mounts";
import { allows, choose, permissionsOf } from "./permissions";
import { at, kindAt, kindOf } from "./resolve";
import { factsOfPath, type Stats, toStats } from "./stats";

const { F_OK, O_RDWR, R_OK, W_OK, X_OK } = constants;
/** As an id, it is -1: no change. */
const MAX_UINT32 = 2 ** 32 - 1;

interface StatOptions {
  bigint?: boolean;
  throwIfNoEntry?: boolean;
}

function stat(path: unknown, options: StatOptions | undefined, syscall: "stat" | "lstat"): Stats | undefined {
  const name = toPath(path);
  const facts = factsOfPath(name, syscall === "stat");
  if (options?.throwIfNoEntry === false && (facts === ENOENT || (facts === ENOTDIR && syscall === "stat")))
    return undefined;
  return toStats(unwrap(facts, syscall, name), options?.bigint);
}

export function statSync(path: unknown, options?: StatOptions): Stats | undefined {
  return stat(path, options, "stat");
}

export function lstatSync(path: unknown, options?: StatOptions): Stats | undefined {
  return stat(path, options, "lstat");
}

export function fstatSync(descriptor: unknown, options?: StatOptions): Stats {
  return toStats(unwrap(fileOf(descriptor, "fstat").facts(), "fstat"), options?.bigint);
}

export function statfsSync(path: unknown): never {
  const name = toPath(path);
  check(kindOf(name, true), "statfs", name);
  refuse("fs.statfs");
  throw systemError(ENOSYS, "statfs", name);
}

export function existsSync(path: unknown): boolean {
  try {
    return kindOf(toPath(path), true) >= 0;
  } catch {
    return false;
  }
}

function isWritable(place: Place): boolean {
  return place.base === OUTSIDE ? isDevice(place) : filesystem.isWritable(place.base);
}

export function accessSync(path: unknown, mode?: unknown): void {
  const name = toPath(path);
  const wanted = toBits(mode, R_OK | W_OK | X_OK);
  const status = at(name, true, (place) => {
    const kind = kindAt(place, true);
    if (kind < 0 || wanted === F_OK) return kind;
    if (wanted & W_OK && !isWritable(place)) return EACCES;
    const inode = place.base === OUTSIDE ? -1 : filesystem.identify(place.base, place.relative, true);
    return allows(permissionsOf(inode, kind), wanted) ? 0 : EACCES;
  });
  check(status, "access", name);
}

/** The `mode` of `access` and of `copyFile`. */
export function toBits(mode: unknown, all: number): number {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== "number") throw invalidArgType("mode", "number", mode);
  if (!(mode >= 0 && mode <= all)) throw outOfRange("mode", `>= 0 && <= ${all}`, mode);
  return mode | 0;
}

export function chmodSync(path: unknown, mode: unknown): void {
  const [name, permissions] = [toPath(path), toMode(mode)];
  const status = at(name, true, (place) => {
    const kind = kindAt(place, true);
    if (kind < 0) return kind;
    if (place.base === OUTSIDE || !isWritable(place)) return EPERM;
    choose(filesystem.identify(place.base, place.relative, true), kind, permissions);
    return 0;
  });
  check(status, "chmod", name);
}

export function fchmodSync(descriptor: unknown, mode: unknown): void {
  const permissions = toMode(mode);
  const { inode, kind } = unwrap(fileOf(descriptor, "fchmod").facts(), "fchmod");
  choose(inode, kind, permissions);
}

function changeOwner(user: unknown, group: unknown, exists: () => Status): Status {
  validateInteger(user, "uid", -1, MAX_UINT32);
  validateInteger(group, "gid", -1, MAX_UINT32);
  const status = exists();
  if (status < 0 || [user, group].every((id) => id === USER.id || id === -1 || id === MAX_UINT32)) return status;
  refuse("giving a file to another user");
  return EPERM;
}

export function chownSync(path: unknown, user: unknown, group: unknown): void {
  const name = toPath(path);
  check(
    changeOwner(user, group, () => kindOf(name, true)),
    "chown",
    name,
  );
}

export function lchownSync(path: unknown, user: unknown, group: unknown): void {
  const name = toPath(path);
  check(
    changeOwner(user, group, () => kindOf(name, false)),
    "lchown",
    name,
  );
}

export function fchownSync(descriptor: unknown, user: unknown, group: unknown): void {
  fileOf(descriptor, "fchown");
  check(
    changeOwner(user, group, () => 0),
    "fchown",
  );
}

export function setTimes(path: string, follow: boolean, accessed: number, modified: number): Status {
  if (!(accessed >= 0 && modified >= 0)) return EINVAL;
  return at(path, follow, (place) => {
    if (place.base !== OUTSIDE) return filesystem.setTimes(place.base, place.relative, follow, accessed, modified);
    return kindAt(place, follow) < 0 ? ENOENT : EPERM;
  });
}

export function utimesSync(path: unknown, accessed: unknown, modified: unknown): void {
  const name = toPath(path);
  check(setTimes(name, true, toSeconds(accessed), toSeconds(modified)), "utime", name);
}

export function lutimesSync(path: unknown, accessed: unknown, modified: unknown): void {
  const name = toPath(path);
  check(setTimes(name, false, toSeconds(accessed), toSeconds(modified)), "lutime", name);
}

export function futimesSync(descriptor: unknown, accessed: unknown, modified: unknown): void {
  const times = [toSeconds(accessed, "atime"), toSeconds(modified, "mtime")] as const;
  const file = fileOf(descriptor, "futime");
  check(times.every((time) => time >= 0) ? file.setTimes(...times) : EINVAL, "futime");
}

function toLength(length: unknown = 0): number {
  validateInteger(length, "len");
  return Math.max(0, length);
}

export function ftruncateSync(descriptor: unknown, length?: unknown): void {
  const size = toLength(length);
  check(fileOf(descriptor, "ftruncate").resize(size), "ftruncate");
}

export function truncateSync(path: unknown, length?: unknown): void {
  if (typeof path === "number") return ftruncateSync(path, length);
  const [name, size] = [toPath(path), toLength(length)];
  const file = unwrap(openFile(name, O_RDWR), "open", name);
  const status = file.resize(size);
  file.close();
  check(status, "ftruncate");
}

export function fsyncSync(descriptor: unknown): void {
  check(fileOf(descriptor, "fsync").sync(), "fsync");
}

export function fdatasyncSync(descriptor: unknown): void {
  check(fileOf(descriptor, "fdatasync").sync(), "fdatasync");
}
