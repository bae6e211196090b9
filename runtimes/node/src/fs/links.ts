// Symbolic and hard links.

import { filesystem, type Status } from "../native/filesystem";
import { resolve } from "../path/posix";
import { encodeName, toOptions, toPath } from "./arguments";
import { check, EINVAL, EIO, EPERM, EXDEV, systemError, unwrap } from "./failures";
import { childOf, OUTSIDE, parentOf, type Place, placeOf } from "./mounts";
import { at, changeAt, kindAt, kindOf, realPath } from "./resolve";

/**
 * The host refuses a link to an absolute path. So one is stored as the way there from the top of the link's
 * mount, or from the root, behind this mark, which changes nothing for whoever follows it.
 */
const WAS_ABSOLUTE = "./././";

function depthOf(folder: string): number {
  return folder.split("/").filter((name) => name !== "" && name !== ".").length;
}

function storedTarget(target: string, link: Place): string {
  if (target[0] !== "/") return target;
  const [from, to] = [placeOf(parentOf(link.absolute)), placeOf(target)];
  const way = from.base === to.base ? "relative" : "absolute";
  return WAS_ABSOLUTE + "../".repeat(depthOf(from[way])) + to[way].replace(/^\/+/, "");
}

export function readLink(path: string): string | Status {
  const target = at(path, false, (place) =>
    place.base === OUTSIDE
      ? Math.min(kindAt(place, false), 0) || EINVAL
      : filesystem.readLink(place.base, place.relative),
  );
  if (typeof target === "number" || !target.startsWith(WAS_ABSOLUTE)) return target;
  let folder = realPath(path, false);
  if (typeof folder === "number") return folder;
  let rest = `../${target.slice(WAS_ABSOLUTE.length)}`;
  for (; rest.startsWith("../"); rest = rest.slice("../".length)) folder = parentOf(folder);
  return rest === "." ? folder : childOf(folder, rest);
}

export function makeLink(target: string, path: string): Status {
  const real = target[0] === "/" ? realPath(path, false) : path;
  if (typeof real === "number") return real;
  return changeAt(real, (place) => filesystem.symlink(place.base, place.relative, storedTarget(target, place)));
}

/** Calls `act` with the places of two paths, neither of which is followed at its end. */
export function between(path: string, newPath: string, act: (from: Place, to: Place) => Status): Status {
  const attempt = (one: string, other: string) => changeAt(one, (from) => changeAt(other, (to) => act(from, to)));
  const status = attempt(path, newPath);
  // A missing source is reported first, also where it is outside the mounts.
  return status < 0 && status !== EPERM ? Math.min(kindOf(path, false), 0) || status : status;
}

/** WASI has a code for this, but the host reports an I/O error. */
export function isCrossDevice(status: Status, from: Place, to: Place): boolean {
  return status === EXDEV || (status === EIO && from.base !== to.base);
}

export function readlinkSync(path: unknown, options?: unknown): string | Buffer {
  const [{ encoding }, name] = [toOptions(options), toPath(path, "oldPath")];
  return encodeName(unwrap(readLink(name), "readlink", name), encoding);
}

export function symlinkSync(target: unknown, path: unknown): void {
  const [to, name] = [toPath(target, "target"), toPath(path)];
  check(makeLink(to, name), "symlink", to, name);
}

export function linkSync(existingPath: unknown, newPath: unknown): void {
  const [path, dest] = [toPath(existingPath, "existingPath"), toPath(newPath, "newPath")];
  const status = between(path, dest, (from, to) => {
    const linked = filesystem.link(from.base, from.relative, to.base, to.relative);
    return isCrossDevice(linked, from, to) ? EXDEV : linked;
  });
  check(status, "link", path, dest);
}

export function nativeRealpathSync(path: unknown, options?: unknown): string | Buffer {
  const [{ encoding }, name] = [toOptions(options), toPath(path)];
  return encodeName(unwrap(realPath(name, true), "realpath", name), encoding);
}

/** This one of Node's two drops `..` first, and blames the first name that is missing. */
export function realpathSync(path: unknown, options?: unknown): string | Buffer {
  const { encoding } = toOptions(options);
  const name = resolve(toPath(typeof path === "object" && path !== null ? path : String(path)));
  const real = realPath(name, true);
  if (typeof real === "string") return encodeName(real, encoding);
  let blamed = name;
  while (kindOf(parentOf(blamed), true) < 0) blamed = parentOf(blamed);
  throw systemError(real, kindOf(blamed, false) < 0 ? "lstat" : "stat", blamed);
}
