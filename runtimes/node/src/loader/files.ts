// The loader's reading of files. It does not go through `fs`, which a program may patch.

import { Buffer } from "node:buffer";

import { constants } from "../fs/constants";
import { check } from "../fs/failures";
import { at, kindOf } from "../fs/resolve";
import { filesystem } from "../native/filesystem";

/** WASI's descriptor flag. */
const READ = 1;

const status = new Float64Array(8);

export const isFile = (path: string) => kindOf(path, true) === constants.S_IFREG;
export const isFolder = (path: string) => kindOf(path, true) === constants.S_IFDIR;

export function open(path: string): number {
  const handle = at(path, true, ({ base, relative }) => filesystem.open(base, relative, true, 0, READ));
  check(handle, "open", path);
  return handle;
}

/** Gives fewer bytes at the file's end. */
export function readAt(handle: number, into: Uint8Array, position: number): Uint8Array {
  const count = filesystem.read(handle, into, position);
  check(count, "read");
  return into.subarray(0, count);
}

export const textOf = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();

export function readText(path: string): string {
  const handle = open(path);
  try {
    check(filesystem.stat(handle, undefined, true, status), "fstat", path);
    const text = textOf(readAt(handle, new Uint8Array(status[1]!), 0));
    return text[0] === "\uFEFF" ? text.slice(1) : text;
  } finally {
    filesystem.close(handle);
  }
}
