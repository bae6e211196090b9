// Copying files and trees.

import { codedError, invalidArgType, invalidReturnValue, validateBoolean, validateObject } from "../errors";
import type { Status } from "../native/filesystem";
import { dirname, join, resolve } from "../path/posix";
import { toPath } from "./arguments";
import { constants } from "./constants";
import { openFile } from "./descriptors";
import { check, EINVAL, EISDIR, ENOENT, ENOTSUP, ruleError, unwrap } from "./failures";
import { list, mkdirSync } from "./folders";
import { readLink, symlinkSync } from "./links";
import { chmodSync, setTimes, toBits } from "./metadata";
import { childOf } from "./mounts";
import { CURRENT, type OpenFile } from "./open-file";
import { choose, permissionsOf } from "./permissions";
import { unlinkSync } from "./remove";
import { type Facts, factsOfPath } from "./stats";
import { CHUNK_BYTES } from "./whole-files";

const { COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE, O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } = constants;
const { S_IFDIR, S_IFLNK, S_IFREG } = constants;
const ALL_MODES = COPYFILE_EXCL | COPYFILE_FICLONE | COPYFILE_FICLONE_FORCE;
const MAX_COPY_BYTES = 16 * CHUNK_BYTES;

const SUMMARIES = {
  DIR_TO_NON_DIR: "Cannot overwrite non-directory with directory",
  EEXIST: "Target already exists",
  EINVAL: "Invalid src or dest",
  NON_DIR_TO_DIR: "Cannot overwrite directory with non-directory",
};

interface Copying {
  dereference: boolean;
  errorOnExist: boolean;
  force: boolean;
  preserveTimestamps: boolean;
  recursive: boolean;
  verbatimSymlinks: boolean;
  mode: number;
  filter?: (source: string, destination: string) => unknown;
}

/** Yields what the filter says, and is given that once it has settled. */
type Steps = Generator<unknown, void, unknown>;

function pour(source: OpenFile, facts: Facts, target: OpenFile): Status {
  const targetFacts = target.facts();
  if (typeof targetFacts === "number") return targetFacts;
  if (targetFacts.inode === facts.inode) return 0;
  let status = targetFacts.size > 0 ? target.resize(0) : 0;
  if (targetFacts.kind === S_IFREG) choose(targetFacts.inode, S_IFREG, permissionsOf(facts.inode, facts.kind));
  const chunk = new Uint8Array(Math.min(facts.size + 1, MAX_COPY_BYTES));
  while (status >= 0) {
    const count = source.read(chunk, CURRENT);
    if (count <= 0) return count;
    status = target.write(chunk.subarray(0, count), CURRENT);
  }
  return status;
}

function withFile(path: string, flags: number, use: (file: OpenFile) => Status): Status {
  const file = openFile(path, flags);
  if (typeof file === "number") return file;
  try {
    return use(file);
  } finally {
    file.close();
  }
}

export function copyFileSync(src: unknown, dest: unknown, mode?: unknown): void {
  const [from, to, how] = [toPath(src, "src"), toPath(dest, "dest"), toBits(mode, ALL_MODES)];
  const status = withFile(from, O_RDONLY, (source) => {
    const facts = source.facts();
    if (typeof facts === "number") return facts;
    if (facts.kind === S_IFDIR) return EISDIR;
    if (how & COPYFILE_FICLONE_FORCE) return ENOTSUP;
    return withFile(to, O_WRONLY | O_CREAT | (how & COPYFILE_EXCL ? O_EXCL : 0), (target) =>
      pour(source, facts, target),
    );
  });
  check(status, "copyfile", from, to);
}

function toCopying(options: unknown = {}): Copying {
  validateObject(options, "options");
  const switches = {
    dereference: false,
    errorOnExist: false,
    force: true,
    preserveTimestamps: false,
    recursive: false,
    verbatimSymlinks: false,
  };
  const chosen = { ...switches, ...(options as Partial<Copying>) };
  for (const name of Object.keys(switches) as (keyof typeof switches)[])
    validateBoolean(chosen[name], `options.${name}`);
  if (chosen.dereference && chosen.verbatimSymlinks) {
    const message = 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"';
    throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", message);
  }
  if (chosen.filter !== undefined && typeof chosen.filter !== "function") {
    throw invalidArgType("options.filter", "function", chosen.filter);
  }
  return { ...chosen, mode: toBits(chosen.mode, ALL_MODES) };
}

function breach(
  rule: keyof typeof SUMMARIES,
  code: "EEXIST" | "EINVAL" | "EISDIR" | "ENOTDIR",
  message: string,
  path: string,
): Error {
  return ruleError(`ERR_FS_CP_${rule}`, SUMMARIES[rule], { message, path, syscall: "cp", code });
}

function checkPair(from: string, source: Facts, to: string, target: Facts | undefined, options: Copying): void {
  const isFolder = source.kind === S_IFDIR;
  if (target?.inode === source.inode) throw breach("EINVAL", "EINVAL", "src and dest cannot be the same", to);
  if (target && isFolder && target.kind !== S_IFDIR) {
    throw breach("DIR_TO_NON_DIR", "EISDIR", `cannot overwrite non-directory ${to} with directory ${from}`, to);
  }
  if (!isFolder && target?.kind === S_IFDIR) {
    throw breach("NON_DIR_TO_DIR", "ENOTDIR", `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
  if (isFolder && resolve(to).startsWith(childOf(resolve(from), ""))) {
    throw breach("EINVAL", "EINVAL", `cannot copy ${from} to a subdirectory of self ${to}`, to);
  }
  if (isFolder && !options.recursive) {
    const info = { message: `${from} is a directory (not copied)`, path: from, syscall: "cp", code: "EISDIR" } as const;
    throw ruleError("ERR_FS_EISDIR", "Path is a directory", info);
  }
}

function copyLink(from: string, to: string, exists: boolean, options: Copying): void {
  const written = unwrap(readLink(from), "readlink", from);
  if (exists && readLink(to) !== EINVAL) unlinkSync(to);
  symlinkSync(options.verbatimSymlinks ? written : resolve(dirname(from), written), to);
}

function copyOneFile(from: string, source: Facts, to: string, exists: boolean, options: Copying): void {
  if (exists && !options.force) {
    if (options.errorOnExist) throw breach("EEXIST", "EEXIST", `${to} already exists`, to);
    return;
  }
  if (exists) unlinkSync(to);
  copyFileSync(from, to, options.mode);
  const seconds = ([whole, nanoseconds]: Facts["modified"]) => whole + nanoseconds / 1e9;
  if (options.preserveTimestamps)
    check(setTimes(to, true, seconds(source.accessed), seconds(source.modified)), "utime", to);
}

function* copyEntry(from: string, to: string, options: Copying, isTop: boolean): Steps {
  if (options.filter && !(yield options.filter(from, to))) return;
  const syscall = options.dereference ? "stat" : "lstat";
  const source = unwrap(factsOfPath(from, options.dereference), syscall, from);
  const there = factsOfPath(to, options.dereference);
  const target = there === ENOENT ? undefined : unwrap(there, syscall, to);
  checkPair(from, source, to, target, options);
  if (isTop) mkdirSync(dirname(to), { recursive: true });
  if (source.kind === S_IFLNK) return copyLink(from, to, target !== undefined, options);
  if (source.kind !== S_IFDIR) return copyOneFile(from, source, to, target !== undefined, options);
  if (!target) mkdirSync(to);
  for (const name of unwrap(list(from), "opendir", from).keys())
    yield* copyEntry(join(from, name), join(to, name), options, false);
  if (!target) chmodSync(to, permissionsOf(source.inode, S_IFDIR));
}

export function copySteps(src: unknown, dest: unknown, options: unknown): Steps {
  const chosen = toCopying(options);
  return copyEntry(toPath(src, "src"), toPath(dest, "dest"), chosen, true);
}

export async function runSteps(steps: Steps): Promise<void> {
  for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
}

export function cpSync(src: unknown, dest: unknown, options?: unknown): void {
  const steps = copySteps(src, dest, options);
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (step.value instanceof Promise) throw invalidReturnValue("boolean", "filter", step.value);
  }
}
