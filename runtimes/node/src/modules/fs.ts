import { takeCallback, toSeconds } from "../fs/arguments";
import { callbacks } from "../fs/callbacks";
import { constants } from "../fs/constants";
import { cpSync } from "../fs/copy";
import { Dir } from "../fs/dir";
import { Dirent } from "../fs/folders";
import { complete } from "../fs/later";
import { nativeRealpathSync, realpathSync } from "../fs/links";
import { existsSync, lstatSync, statSync } from "../fs/metadata";
import { onDescriptors, onPaths } from "../fs/operations";
import { Stats } from "../fs/stats";
import { readSync, readvSync, writeSync, writevSync } from "../fs/transfer";
import { appendFileSync, readFileSync, writeFileSync } from "../fs/whole-files";
import promises from "./fs/promises";

const streams = () => require("../fs/streams") as typeof import("../fs/streams");
const globbing = () => require("../fs/glob") as typeof import("../fs/glob");
const watching = () => require("../fs/watch") as typeof import("../fs/watch");
const polling = () => require("../fs/watch-file") as typeof import("../fs/watch-file");

const synchronous = Object.entries({ ...onPaths, ...onDescriptors }).map(([name, each]) => [`${name}Sync`, each]);

const fs = {
  ...callbacks,
  ...(Object.fromEntries(synchronous) as object),
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  readSync,
  readvSync,
  realpathSync: Object.assign(realpathSync, { native: nativeRealpathSync }),
  statSync,
  writeFileSync,
  writeSync,
  writevSync,
  // Linux has neither.
  lchmod: undefined,
  lchmodSync: undefined,

  createReadStream: (path: unknown, options?: unknown) => streams().createReadStream(path, options),
  createWriteStream: (path: unknown, options?: unknown) => streams().createWriteStream(path, options),
  glob(pattern: unknown, ...rest: unknown[]) {
    complete(takeCallback(rest), () => [globbing().globSync(pattern, rest[0])]);
  },
  globSync: (pattern: unknown, options?: unknown) => globbing().globSync(pattern, options),
  openAsBlob(path: unknown, { type = "" } = {}) {
    return Promise.resolve(new Blob([readFileSync(path) as Buffer<ArrayBuffer>], { type }));
  },
  watch: (path: unknown, options?: unknown, listener?: unknown) => watching().watch(path, options, listener),
  watchFile: (path: unknown, options?: unknown, listener?: unknown) => polling().watchFile(path, options, listener),
  unwatchFile: (path: unknown, listener?: unknown) => polling().unwatchFile(path, listener),

  Dir,
  Dirent,
  Stats,
  _toUnixTimestamp: toSeconds,
  F_OK: constants.F_OK,
  R_OK: constants.R_OK,
  W_OK: constants.W_OK,
  X_OK: constants.X_OK,
  constants,
  promises,
};

for (const name of ["ReadStream", "WriteStream"] as const) {
  for (const alias of [name, `File${name}`]) {
    let replacement: unknown;
    Object.defineProperty(fs, alias, {
      get: () => replacement ?? streams()[name],
      set: (value: unknown) => (replacement = value),
      enumerable: true,
      configurable: true,
    });
  }
}

export default fs;
