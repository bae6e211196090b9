import { filesystem, type Status } from "../native/filesystem";
import { USER } from "../os/user";
import { constants } from "./constants";
import { failed } from "./failures";
import { OUTSIDE, type Place } from "./mounts";
import { permissionsOf } from "./permissions";
import { at, found, kindAt } from "./resolve";

const { S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } = constants;
/** Inodes are unique across mounts, so one device serves for all. */
const DEVICE = 1;
const BLOCK_BYTES = 4096;
const SECTOR_BYTES = 512;
const TIMES = ["atime", "mtime", "ctime", "birthtime"] as const;
// prettier-ignore
const FIELDS = [
  "dev", "mode", "nlink", "uid", "gid", "rdev", "blksize", "ino", "size", "blocks",
  "atimeMs", "mtimeMs", "ctimeMs", "birthtimeMs",
] as const;

export type Stats = import("node:fs").Stats;
type Fields = Record<string, number | bigint | undefined>;
type Time = [seconds: number, nanoseconds: number];

export interface Facts {
  kind: number;
  inode: number;
  links: number;
  size: number;
  accessed: Time;
  modified: Time;
  created: Time;
}

/** `isFile` and its kin, for a class whose objects know their `S_IFMT` bits. */
export function addKindTests<T>(prototype: T, kindOf: (self: T) => number): void {
  const kinds = { Directory: S_IFDIR, File: S_IFREG, BlockDevice: S_IFBLK, CharacterDevice: S_IFCHR };
  for (const [name, kind] of Object.entries({ ...kinds, SymbolicLink: S_IFLNK, FIFO: S_IFIFO, Socket: S_IFSOCK })) {
    const value = function (this: T) {
      return kindOf(this) === kind;
    };
    Object.defineProperty(prototype, `is${name}`, { value, writable: true, configurable: true });
  }
}

// These are functions, because packages call them on objects of their own.
export function Stats(this: Fields, ...values: number[]): void {
  for (let index = 0; index < FIELDS.length; index++) this[FIELDS[index]!] = values[index];
}

function BigIntStats(): void {}

for (const { prototype } of [Stats, BigIntStats]) {
  addKindTests(prototype as Fields, (stats) => Number(stats.mode) & S_IFMT);
  for (const name of TIMES) {
    const set = function (this: object, value: Date) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    };
    const get = function (this: Fields) {
      const date = new Date(Math.round(Number(this[`${name}Ms`])));
      set.call(this, date);
      return date;
    };
    Object.defineProperty(prototype, name, { get, set, enumerable: true, configurable: true });
  }
}

const milliseconds = (time: Time) => time[0] * 1e3 + time[1] / 1e6;

export function toStats(facts: Facts, isBigInt = false): Stats {
  const { kind, inode, size, accessed, modified, created } = facts;
  // The host has no time of the last change, and this is the latest that is known.
  const changed = milliseconds(created) > milliseconds(modified) ? created : modified;
  const stats = Object.create(isBigInt ? BigIntStats.prototype : Stats.prototype) as Fields;
  stats.dev = DEVICE;
  stats.mode = kind | permissionsOf(inode, kind);
  stats.nlink = facts.links;
  stats.uid = USER.id;
  stats.gid = USER.id;
  Object.assign(stats, { rdev: 0, blksize: BLOCK_BYTES, ino: inode, size });
  stats.blocks = Math.ceil(size / BLOCK_BYTES) * (BLOCK_BYTES / SECTOR_BYTES);
  stats.atimeMs = milliseconds(accessed);
  stats.mtimeMs = milliseconds(modified);
  stats.ctimeMs = milliseconds(changed);
  stats.birthtimeMs = milliseconds(created);
  if (isBigInt) {
    for (const field of FIELDS) stats[field] = BigInt(Math.floor(stats[field] as number));
    [accessed, modified, changed, created].forEach(([seconds, nanoseconds], index) => {
      const exact = BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds);
      stats[`${TIMES[index]}Ms`] = exact / 1_000_000n;
      stats[`${TIMES[index]}Ns`] = exact;
    });
  }
  return stats as unknown as Stats;
}

/** The facts in `found`. */
function foundFacts(kind: number, inode: number): Facts {
  return {
    kind,
    inode,
    links: found[0]!,
    size: found[1]!,
    accessed: [found[2]!, found[3]!],
    modified: [found[4]!, found[5]!],
    created: [found[6]!, found[7]!],
  };
}

/** For what has no file behind it. Each name gets an inode of its own. */
export function inventedFacts(kind: number, name: string): Facts {
  found.fill(0)[0] = 1;
  return foundFacts(
    kind,
    [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)!) >>> 0, 1),
  );
}

function factsAt(place: Place, follow: boolean): Facts | Status {
  const kind = kindAt(place, follow);
  if (failed(kind)) return kind;
  const inode = place.base === OUTSIDE ? -1 : filesystem.identify(place.base, place.relative, follow);
  return inode < 0 && found[4] === 0
    ? inventedFacts(kind, place.absolute)
    : inode < 0
      ? inode
      : foundFacts(kind, inode);
}

export function factsOfPath(path: string, follow: boolean): Facts | Status {
  return at(path, follow, factsAt);
}

export function factsOfHandle(handle: number): Facts | Status {
  const kind = filesystem.stat(handle, undefined, false, found);
  return kind < 0 ? kind : foundFacts(kind, filesystem.identify(handle, undefined, false));
}
