// The functions whose three forms differ only in how they deliver their result.

import { copyFileSync } from "./copy";
import { closeSync, openSync } from "./descriptors";
import { opendirSync } from "./dir";
import { mkdirSync, mkdtempSync, readdirSync } from "./folders";
import * as links from "./links";
import * as metadata from "./metadata";
import { rmdirSync, rmSync, unlinkSync } from "./remove";
import { renameSync } from "./rename";

export type Operation = (...args: never[]) => unknown;

/** Only the synchronous form has `throwIfNoEntry`. */
function alwaysThrowing(stat: typeof metadata.statSync): Operation {
  return (path: unknown, options?: { bigint?: boolean }) => stat(path, { bigint: options?.bigint });
}

export const onPaths = {
  access: metadata.accessSync,
  chmod: metadata.chmodSync,
  chown: metadata.chownSync,
  copyFile: copyFileSync,
  lchown: metadata.lchownSync,
  link: links.linkSync,
  lstat: alwaysThrowing(metadata.lstatSync),
  lutimes: metadata.lutimesSync,
  mkdir: mkdirSync,
  mkdtemp: mkdtempSync,
  open: openSync,
  opendir: opendirSync,
  readdir: readdirSync,
  readlink: links.readlinkSync,
  realpath: links.realpathSync,
  rename: renameSync,
  rm: rmSync,
  rmdir: rmdirSync,
  stat: alwaysThrowing(metadata.statSync),
  statfs: metadata.statfsSync,
  symlink: links.symlinkSync,
  truncate: metadata.truncateSync,
  unlink: unlinkSync,
  utimes: metadata.utimesSync,
};

export const onDescriptors = {
  close: closeSync,
  fchmod: metadata.fchmodSync,
  fchown: metadata.fchownSync,
  fdatasync: metadata.fdatasyncSync,
  fstat: metadata.fstatSync,
  fsync: metadata.fsyncSync,
  ftruncate: metadata.ftruncateSync,
  futimes: metadata.futimesSync,
};

export function named<T extends object>(name: string, operation: T): T {
  return Object.defineProperty(operation, "name", { value: name });
}

export function mapOperations<Name extends string, T extends object>(
  operations: Record<Name, Operation>,
  convert: (operation: Operation) => T,
): Record<Name, T> {
  const entries = Object.entries<Operation>(operations);
  return Object.fromEntries(entries.map(([name, each]) => [name, named(name, convert(each))])) as Record<Name, T>;
}
