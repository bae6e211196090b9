import { methodNotImplemented } from "../../errors";
import { callbacks } from "../../fs/callbacks";
import { constants } from "../../fs/constants";
import { openSync } from "../../fs/descriptors";
import { FileHandle, storeFile } from "../../fs/file-handle";
import { fromCallback, promised } from "../../fs/later";
import { nativeRealpathSync } from "../../fs/links";
import { mapOperations, onPaths } from "../../fs/operations";

const open = (path: unknown, flags: unknown, mode: unknown) => new FileHandle(openSync(path, flags, mode));

export default {
  ...mapOperations(
    { ...onPaths, open, realpath: nativeRealpathSync },
    (operation) =>
      (...args: never[]) =>
        promised(() => operation(...args)),
  ),
  appendFile: (target: unknown, data: unknown, options?: unknown) => storeFile(target, data, options, "a"),
  constants,
  cp: (source: unknown, destination: unknown, options?: unknown) =>
    fromCallback((done) => callbacks.cp(source, destination, options, done)),
  async *glob(pattern: unknown, options?: unknown) {
    const { globSync } = require("../../fs/glob") as typeof import("../../fs/glob");
    yield* await promised(() => globSync(pattern, options));
  },
  lchmod: () => Promise.reject(methodNotImplemented("lchmod()")),
  readFile: (source: unknown, options?: unknown) =>
    source instanceof FileHandle
      ? source.readFile(options)
      : fromCallback((done) => callbacks.readFile(source, options, done)),
  watch: (path: unknown, options?: unknown) =>
    (require("../../fs/watch") as typeof import("../../fs/watch")).changesOf(path, options),
  writeFile: (target: unknown, data: unknown, options?: unknown) => storeFile(target, data, options, "w"),
};
