// The standard streams, what is under /dev, and the folders above the mounts when they are opened.

import { watch } from "../loop";
import type { Status } from "../native/filesystem";
import { system } from "../native/system";
import { readStdin, stdinPollable, writeStandard } from "../stdio/blocking";
import { constants } from "./constants";
import { EBADF, EINVAL, EISDIR, EPERM, ESPIPE } from "./failures";
import { CURRENT, type OpenFile } from "./open-file";
import { inventedFacts } from "./stats";

const { S_IFCHR, S_IFDIR, S_IFIFO } = constants;

function invent(kind: number, name: string, own: Partial<OpenFile>): OpenFile {
  return {
    read: () => EBADF,
    write: () => EBADF,
    facts: () => inventedFacts(kind, name),
    resize: () => EINVAL,
    sync: () => EINVAL,
    setTimes: () => EPERM,
    close() {},
    ...own,
  };
}

function output(descriptor: 1 | 2, name: string): OpenFile {
  const write = (bytes: Uint8Array, position: number) =>
    position === CURRENT ? (writeStandard(descriptor, bytes), bytes.length) : ESPIPE;
  return invent(S_IFIFO, name, { write });
}

function source(name: string, read: (into: Uint8Array) => Status): OpenFile {
  return invent(S_IFCHR, name, { read, write: (bytes) => bytes.length });
}

function readInput(into: Uint8Array): Status {
  const bytes = readStdin(into.length);
  into.set(bytes);
  return bytes.length;
}

function readRandom(into: Uint8Array): Status {
  system.fillRandom(into);
  return into.length;
}

export const standardStreams = [
  invent(S_IFIFO, "/dev/stdin", {
    read: (into, position) => (position === CURRENT ? readInput(into) : ESPIPE),
    whenReadable: (ready) => watch(stdinPollable(), ready),
  }),
  output(1, "/dev/stdout"),
  output(2, "/dev/stderr"),
] as const;

export const devices: Record<string, OpenFile> = {
  "/dev/stdin": standardStreams[0],
  "/dev/stdout": standardStreams[1],
  "/dev/stderr": standardStreams[2],
  "/dev/null": source("/dev/null", () => 0),
  "/dev/zero": source("/dev/zero", (into) => into.fill(0).length),
  "/dev/random": source("/dev/random", readRandom),
  "/dev/urandom": source("/dev/urandom", readRandom),
};

export function folderAbove(path: string): OpenFile {
  return invent(S_IFDIR, path, { read: () => EISDIR, sync: () => 0 });
}
