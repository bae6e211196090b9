// The sandbox's folders, and those above them, which exist only so that a path can lead there.

import { filesystem } from "../native/filesystem";

/** The base of a path that is in no mount. */
export const OUTSIDE = -1;
/** Under this mount the host hears of such a path, and logs the line that would allow it. It holds nothing. */
const FOR_REFUSALS = "/.outside";
export const DEVICES = ["null", "random", "stderr", "stdin", "stdout", "urandom", "zero"];

export interface Place {
  absolute: string;
  /** The mount's handle. */
  base: number;
  relative: string;
}

interface Layout {
  /** The longest first. Each prefix ends with a slash. */
  mounts: { prefix: string; base: number; within?: string }[];
  /** For each folder above a mount or a device, the names that lead there. */
  above: Map<string, Set<string>>;
  forRefusals?: number;
}

let layout: Layout | undefined;

function readLayout(): Layout {
  const listed = filesystem.mounts();
  const found: Layout = { mounts: [], above: new Map([["/dev", new Set(DEVICES)]]) };
  const paths = ["/dev"];
  for (let index = 0; index < listed.length; index += 2) {
    const path = withoutTrailingSlash(listed[index + 1] as string);
    if (path === FOR_REFUSALS) {
      found.forRefusals = listed[index] as number;
      continue;
    }
    paths.push(path);
    found.mounts.push({ prefix: path === "/" ? path : `${path}/`, base: listed[index] as number });
  }
  for (const path of paths) addWayTo(path, found.above);
  found.mounts.sort((one, other) => other.prefix.length - one.prefix.length);
  return found;
}

/** `absolute` has no `.`, `..` or double slash. A slash at its end is kept, as it asks for a folder. */
export function placeOf(absolute: string): Place {
  const { mounts } = (layout ??= readLayout());
  const asFolder = `${absolute}/`;
  for (let index = 0; index < mounts.length; index++) {
    const { prefix, base, within = "" } = mounts[index]!;
    if (asFolder.startsWith(prefix)) return { absolute, base, relative: within + absolute.slice(prefix.length) || "." };
  }
  return { absolute, base: OUTSIDE, relative: absolute };
}

/** Tries the same in the host, which refuses it too, if the path is in no mount and leads to none. */
export function reportIfOutside(place: Place, act: (place: Place) => unknown): void {
  const base = layout!.forRefusals;
  if (place.base !== OUTSIDE || base === undefined || isDevice(place) || namesAbove(place.absolute)) return;
  act({ absolute: place.absolute, base, relative: place.absolute.slice(1) });
}

/** Makes a folder within a mount appear at another path too. */
export function showAt(path: string, folder: string): void {
  const { base, relative } = placeOf(folder);
  const { mounts, above } = layout!;
  mounts.push({ prefix: `${path}/`, base, within: `${relative}/` });
  mounts.sort((one, other) => other.prefix.length - one.prefix.length);
  addWayTo(path, above);
}

function addWayTo(path: string, above: Layout["above"]): void {
  for (; path !== "/"; path = parentOf(path)) {
    const names = above.get(parentOf(path)) ?? new Set();
    above.set(parentOf(path), names.add(path.slice(path.lastIndexOf("/") + 1)));
  }
}

/** The names in a folder that lead to mounts, if there are any. */
export function namesAbove(absolute: string): Set<string> | undefined {
  return (layout ??= readLayout()).above.get(withoutTrailingSlash(absolute));
}

export function isDevice({ base, absolute }: Place): boolean {
  return base === OUTSIDE && absolute.startsWith("/dev/") && DEVICES.includes(absolute.slice("/dev/".length));
}

export function parentOf(absolute: string): string {
  return absolute.slice(0, absolute.lastIndexOf("/", absolute.length - 2)) || "/";
}

export function childOf(folder: string, name: string): string {
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

export function withoutTrailingSlash(absolute: string): string {
  return absolute.length > 1 && absolute.endsWith("/") ? absolute.slice(0, -1) : absolute;
}
