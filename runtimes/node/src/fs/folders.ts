// Making and listing folders.

import { validateBoolean } from "../errors";
import { filesystem, type Status } from "../native/filesystem";
import { dirname, join } from "../path/posix";
import { encodeName, type Encoding, toMode, toOptions, toPath } from "./arguments";
import { constants } from "./constants";
import { check, EACCES, EEXIST, ENOENT, ENOTDIR, EPERM, unwrap } from "./failures";
import { childOf, isDevice, namesAbove, OUTSIDE, type Place, placeOf } from "./mounts";
import { choose, unusualForNew } from "./permissions";
import { at, changeAt, kindAt, kindOf } from "./resolve";
import { addKindTests } from "./stats";

const { S_IFDIR, S_IFLNK } = constants;
const RANDOM_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const TEMPLATE = "XXXXXX";
const KIND = Symbol("type");
/** `S_IFMT` bits by their `UV_DIRENT_*` number. */
const KINDS = [
  0,
  constants.S_IFREG,
  S_IFDIR,
  S_IFLNK,
  constants.S_IFIFO,
  constants.S_IFSOCK,
  constants.S_IFCHR,
  constants.S_IFBLK,
];

export class Dirent {
  declare name: string | Buffer;
  declare parentPath: string;
  declare path: string;
  declare [KIND]: number;

  constructor(name: string | Buffer, type: number, path: string) {
    this.name = name;
    this.parentPath = path;
    this.path = path;
    this[KIND] = type;
  }
}
addKindTests(Dirent.prototype, (entry) => KINDS[entry[KIND]]!);

export function toDirent(name: string | Buffer, kind: number, folder: string): Dirent {
  return new Dirent(name, KINDS.indexOf(kind), folder);
}

function listAt(place: Place): Map<string, number> | Status {
  const above = namesAbove(place.absolute);
  const listed =
    place.base === OUTSIDE ? (isDevice(place) ? ENOTDIR : ENOENT) : filesystem.list(place.base, place.relative);
  const kinds = new Map<string, number>();
  if (typeof listed !== "number") {
    for (let index = 0; index < listed.length; index += 2)
      kinds.set(listed[index] as string, listed[index + 1] as number);
  } else if (!above) {
    return listed;
  }
  for (const name of above ?? []) kinds.set(name, kindAt(placeOf(childOf(place.absolute, name)), false));
  return kinds;
}

/** The `S_IFMT` bits of each name in a folder. */
export function list(path: string): Map<string, number> | Status {
  return at(path, true, listAt);
}

interface Listing {
  encoding?: Encoding;
  recursive?: boolean;
  withFileTypes?: boolean;
}

export function entriesOf(
  root: string,
  options: Listing,
  syscall: "opendir" | "scandir",
): (Dirent | string | Buffer)[] {
  const { encoding, recursive, withFileTypes } = options;
  const entries = [];
  const folders = [{ path: root, prefix: "" }];
  for (const { path, prefix } of folders) {
    const kinds = unwrap(list(path), syscall, path);
    for (const name of [...kinds.keys()].sort()) {
      const kind = kinds.get(name)!;
      entries.push(
        withFileTypes ? toDirent(encodeName(name, encoding), kind, path) : encodeName(prefix + name, encoding),
      );
      if (!recursive) continue;
      const isFolder = (kind === S_IFLNK && syscall === "scandir" ? kindOf(join(path, name), true) : kind) === S_IFDIR;
      if (isFolder) folders.push({ path: join(path, name), prefix: `${prefix}${name}/` });
    }
  }
  return entries;
}

export function readdirSync(path: unknown, options?: unknown): (Dirent | string | Buffer)[] {
  const chosen = toOptions<Listing>(options);
  validateBoolean(chosen.recursive ?? false, "options.recursive");
  return entriesOf(toPath(path), chosen, "scandir");
}

export function makeFolder(path: string, mode: number): Status {
  const status = changeAt(path, ({ base, relative }) => {
    const made = filesystem.makeFolder(base, relative);
    const unusual = unusualForNew(S_IFDIR, mode);
    if (made === 0 && unusual !== undefined) choose(filesystem.identify(base, relative, false), S_IFDIR, unusual);
    return made;
  });
  return (status === EPERM || status === EACCES) && kindOf(path, false) >= 0 ? EEXIST : status;
}

/** Gives the first folder that it made. */
function makeFolders(path: string, mode: number): string | undefined | Status {
  if (kindOf(path, true) === S_IFDIR) return undefined;
  let first: string | undefined | Status;
  let status = makeFolder(path, mode);
  if (status === ENOENT && path !== "" && dirname(path) !== path) {
    first = makeFolders(dirname(path), mode);
    if (typeof first === "number") return first;
    status = makeFolder(path, mode);
  }
  if (status === 0) return first ?? path;
  // Another instance may have made it meanwhile.
  const kind = status === EEXIST ? kindOf(path, true) : status;
  return kind === S_IFDIR ? first : kind < 0 ? kind : EEXIST;
}

export function mkdirSync(path: unknown, options?: unknown): string | undefined {
  const chosen = (typeof options === "object" ? (options ?? {}) : { mode: options }) as {
    mode?: unknown;
    recursive?: boolean;
  };
  const name = toPath(path);
  validateBoolean(chosen.recursive ?? false, "options.recursive");
  const mode = toMode(chosen.mode, 0o777);
  const made = chosen.recursive ? makeFolders(name, mode) : makeFolder(name, mode);
  if (typeof made !== "number") return made;
  check(made, "mkdir", name);
  return undefined;
}

export function withRandomEnd(prefix: string): string {
  return prefix + TEMPLATE.replace(/X/g, () => RANDOM_LETTERS[Math.floor(Math.random() * RANDOM_LETTERS.length)]!);
}

export function mkdtempSync(prefix: unknown, options?: unknown): string | Buffer {
  const [{ encoding }, start] = [toOptions(options), toPath(prefix, "prefix")];
  for (;;) {
    const path = withRandomEnd(start);
    const status = makeFolder(path, 0o700);
    if (status === EEXIST) continue;
    check(status, "mkdtemp", start + TEMPLATE);
    return encodeName(path, encoding);
  }
}
