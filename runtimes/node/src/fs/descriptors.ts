// Opening files, and the table of descriptors.

import { validateInt32 } from "../errors";
import { filesystem, type Status } from "../native/filesystem";
import { memory } from "../native/memory";
import { refuse } from "../refusals";
import { toFlags, toMode, toPath } from "./arguments";
import { constants } from "./constants";
import { devices, folderAbove, standardStreams } from "./devices";
import { EACCES, EBADF, EEXIST, EISDIR, EMFILE, ENOENT, systemError, unwrap } from "./failures";
import { isDevice, namesAbove, OUTSIDE, type Place } from "./mounts";
import { isForReading, isForWriting, MountedFile, type OpenFile } from "./open-file";
import { choose, mayOpen, unusualForNew } from "./permissions";
import { at, kindAt, refusalOutside } from "./resolve";

const { O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_TRUNC, R_OK, S_IFREG, W_OK } = constants;
/** The host ends an instance that has more than 512 handles, and requests and timers need some. */
const MAX_DESCRIPTORS = 384;
const WASI = { create: 1, directory: 2, exclusive: 4, truncate: 8, read: 1, write: 2 };

const table: (OpenFile | undefined)[] = [...standardStreams];
/** The objects that are to close their descriptors. One that is gone never will. */
const owners = new Map<number, WeakRef<object>>();

function openOutside(place: Place, flags: number): OpenFile | Status {
  const isFolder = namesAbove(place.absolute) !== undefined;
  if (!isFolder && !isDevice(place)) return flags & O_CREAT ? refusalOutside(place) : ENOENT;
  if (flags & O_CREAT && flags & O_EXCL) return EEXIST;
  if (!isFolder) return devices[place.absolute]!;
  return isForWriting(flags) ? EISDIR : folderAbove(place.absolute);
}

function openAt(place: Place, follow: boolean, flags: number, mode: number): OpenFile | Status {
  if (place.base === OUTSIDE) return openOutside(place, flags);
  const [reads, writes] = [isForReading(flags), isForWriting(flags)];
  if (!(flags & O_EXCL) && !mayOpen(place, (reads ? R_OK : 0) | (writes ? W_OK : 0))) return EACCES;
  const unusual = flags & O_CREAT ? unusualForNew(S_IFREG, mode) : undefined;
  const isNew = unusual !== undefined && kindAt(place, follow) === ENOENT;
  const how =
    (flags & O_CREAT ? WASI.create | (flags & O_EXCL ? WASI.exclusive : 0) : 0) |
    (flags & O_DIRECTORY ? WASI.directory : 0) |
    (flags & O_TRUNC ? WASI.truncate : 0);
  const handle = filesystem.open(
    place.base,
    place.relative,
    follow,
    how,
    (reads ? WASI.read : 0) | (writes ? WASI.write : 0),
  );
  if (handle < 0) return handle;
  if (isNew) choose(filesystem.identify(handle, undefined, false), S_IFREG, unusual);
  return new MountedFile(handle, flags);
}

/** Opens a file without giving it a descriptor. */
export function openFile(path: string, flags: number, mode = 0o666): OpenFile | Status {
  return at(path, !(flags & O_NOFOLLOW), (place, follow) => openAt(place, follow, flags, mode));
}

function freeDescriptor(): number {
  if (table.length === MAX_DESCRIPTORS && !table.includes(undefined)) {
    memory.collect();
    for (const [descriptor, owner] of owners) if (!owner.deref()) closeSync(descriptor);
  }
  const free = table.indexOf(undefined, standardStreams.length);
  return free < 0 ? table.length : free;
}

export function openSync(path: unknown, flags?: unknown, mode?: unknown): number {
  const [name, how, permissions] = [toPath(path), toFlags(flags), toMode(mode, 0o666)];
  const descriptor = freeDescriptor();
  if (descriptor === MAX_DESCRIPTORS) {
    refuse(`more than ${MAX_DESCRIPTORS} open files`, "close some first");
    throw systemError(EMFILE, "open", name);
  }
  table[descriptor] = unwrap(openFile(name, how, permissions), "open", name);
  return descriptor;
}

export function closeSync(descriptor: unknown): void {
  fileOf(descriptor, "close").close();
  table[descriptor as number] = undefined;
  owners.delete(descriptor as number);
}

export function setOwner(descriptor: number, owner: object): void {
  owners.set(descriptor, new WeakRef(owner));
}

export function findFile(descriptor: unknown): OpenFile | undefined {
  return typeof descriptor === "number" ? table[descriptor] : undefined;
}

export function fileOf(descriptor: unknown, syscall: string): OpenFile {
  const file = findFile(descriptor);
  if (file) return file;
  validateInt32(descriptor, "fd", 0);
  throw systemError(EBADF, syscall);
}
