// WASI has no permissions. Those that a program chooses are kept for its instance, by inode.

import { filesystem } from "../native/filesystem";
import { constants } from "./constants";
import type { Place } from "./mounts";
import { found, kindAt } from "./resolve";

const { S_IFCHR, S_IFDIR, S_IFLNK, S_IRUSR, S_IWUSR } = constants;
/** The oldest choices are forgotten beyond this, so that endless files do not fill the memory. */
const MAX_CHOICES = 1024;
const OWNER_SHIFT = 6;

const chosen = new Map<number, number>();
let mask = 0o022;
/** Until a file is closed to its owner, opening one needs no check. */
let isAnyRestricted = false;

/** Gives the mask that was in force. */
export function umask(next?: number): number {
  const previous = mask;
  if (next !== undefined) mask = next & 0o777;
  return previous;
}

function usual(kind: number): number {
  return kind === S_IFDIR ? 0o755 : kind === S_IFLNK ? 0o777 : kind === S_IFCHR ? 0o666 : 0o644;
}

export function permissionsOf(inode: number, kind: number): number {
  return chosen.get(inode) ?? usual(kind);
}

export function choose(inode: number, kind: number, mode: number): void {
  const permissions = mode & 0o7777;
  chosen.delete(inode);
  if (permissions === usual(kind)) return;
  chosen.set(inode, permissions);
  if (chosen.size > MAX_CHOICES) chosen.delete(chosen.keys().next().value!);
  isAnyRestricted ||= (~permissions & (S_IRUSR | S_IWUSR)) !== 0;
}

/** What a new file with this mode must be given, if it is not the usual. */
export function unusualForNew(kind: number, mode: number): number | undefined {
  const permissions = mode & ~mask & 0o7777;
  return permissions === usual(kind) ? undefined : permissions;
}

/** `wanted` is made of `R_OK`, `W_OK` and `X_OK`. */
export function allows(permissions: number, wanted: number): boolean {
  return (wanted & ~(permissions >> OWNER_SHIFT)) === 0;
}

export function mayOpen({ base, relative }: Place, wanted: number): boolean {
  const permissions = isAnyRestricted ? chosen.get(filesystem.identify(base, relative, true)) : undefined;
  return permissions === undefined || allows(permissions, wanted);
}

/** Runs what takes the name `place` from its file. The inode of a file with no name goes to the next new one. */
export function forgetting(place: Place, remove: () => number): number {
  const inode = chosen.size > 0 ? filesystem.identify(place.base, place.relative, false) : -1;
  const isLastName = chosen.has(inode) && (kindAt(place, false) === S_IFDIR || found[0] === 1);
  const status = remove();
  if (isLastName && status === 0) chosen.delete(inode);
  return status;
}
