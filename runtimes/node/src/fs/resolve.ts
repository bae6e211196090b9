// From a path as a program gives it to a place in a mount.

import { filesystem, type Status } from "../native/filesystem";
import { onStart } from "../start";
import { constants } from "./constants";
import { EACCES, ELOOP, ENOENT, ENOTDIR, EPERM, failed } from "./failures";
import { childOf, isDevice, namesAbove, OUTSIDE, parentOf, type Place, placeOf, reportIfOutside } from "./mounts";

const { S_IFCHR, S_IFDIR, S_IFLNK } = constants;
/** As on Linux. */
const MAX_LINKS = 40;
const NEEDS_WALK = /\/\/|\/\.\.?(?:\/|$)/;

export const working = { folder: "/" };
onStart(() => {
  working.folder = filesystem.initialFolder() ?? "/";
});

/** What the latest `kindAt` found, as `filesystem.stat` gives it. */
export const found = new Float64Array(8);

/** The `S_IFMT` bits of what is there. */
export function kindAt(place: Place, follow: boolean): Status {
  const kind = place.base === OUTSIDE ? ENOENT : filesystem.stat(place.base, place.relative, follow, found);
  if (kind !== ENOENT) return kind;
  const invented = namesAbove(place.absolute) ? S_IFDIR : isDevice(place) ? S_IFCHR : ENOENT;
  found.fill(0)[0] = 1;
  return invented;
}

export function kindOf(path: string, follow: boolean): Status {
  return at(path, follow, kindAt);
}

/**
 * Calls `act` with the place of `path`. `follow` says whether a link at its end is followed.
 *
 * The host follows links within a mount and refuses one that leaves it, which is then followed here.
 */
export function at<T>(path: string, follow: boolean, act: (place: Place, follow: boolean) => T | Status): T | Status {
  if (path === "") return ENOENT;
  let absolute: string | Status = path[0] === "/" ? path : childOf(working.folder, path);
  if (NEEDS_WALK.test(absolute)) absolute = withoutDots(absolute);
  if (typeof absolute === "number") return absolute;
  const place = placeOf(absolute);
  const result = act(place, follow);
  reportIfOutside(place, (refused) => act(refused, follow));
  if (result !== EPERM) return result;
  const real = realPath(absolute, follow, true);
  if (typeof real === "number") return real;
  return real === absolute ? result : act(placeOf(real), follow);
}

/** As `at`, for a change to a folder's entries. Those above the mounts are not the user's to change. */
export function changeAt(path: string, act: (place: Place) => Status): Status {
  return at(path, false, (place) => (place.base === OUTSIDE ? refusalOutside(place) : act(place)));
}

export function refusalOutside(place: Place): Status {
  return namesAbove(parentOf(place.absolute)) ? EACCES : ENOENT;
}

/** `..` is the parent of where a link leads, so only what comes before one is looked at. */
function withoutDots(absolute: string): string | Status {
  let path = "/";
  for (const name of absolute.split("/")) {
    if (name === "..") {
      const folder = realFolder(path);
      if (typeof folder === "number") return folder;
      path = parentOf(folder);
    } else if (name !== "" && name !== ".") {
      path = childOf(path, name);
    }
  }
  return absolute.endsWith("/") || absolute.endsWith("/.") ? childOf(path, "") : path;
}

function realFolder(path: string): string | Status {
  const kind = kindOf(path, false);
  if (kind === S_IFLNK) return realPath(`${path}/`, true);
  return kind === S_IFDIR ? path : failed(kind) ? kind : ENOTDIR;
}

/** The path without links. With `mayBeNew`, its last name need not exist. */
export function realPath(path: string, follow: boolean, mayBeNew = false): string | Status {
  if (path === "") return ENOENT;
  const pending = (path[0] === "/" ? path : `${working.folder}/${path}`).split("/").reverse();
  let real = "/";
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "..") real = parentOf(real);
    if (name === "" || name === "." || name === "..") continue;
    const place = placeOf(childOf(real, name));
    const isLast = pending.length === 0;
    if (isLast && !follow) return place.absolute;
    const kind = place.relative === "." ? S_IFDIR : kindAt(place, false);
    if (kind === S_IFLNK) {
      const target = filesystem.readLink(place.base, place.relative);
      if (typeof target === "number") return target;
      if (++links > MAX_LINKS) return ELOOP;
      if (target[0] === "/") real = "/";
      pending.push(...target.split("/").reverse());
      continue;
    }
    if (failed(kind)) return kind === ENOENT && mayBeNew && !pending.some(Boolean) ? place.absolute : kind;
    if (!isLast && kind !== S_IFDIR) return ENOTDIR;
    real = place.absolute;
  }
  return real;
}
