import { filesystem, type Status } from "../native/filesystem";
import { toPath } from "./arguments";
import { cpSync } from "./copy";
import { check, EBUSY } from "./failures";
import { withRandomEnd } from "./folders";
import { between, isCrossDevice } from "./links";
import { childOf, parentOf, type Place, placeOf } from "./mounts";
import { forgetting } from "./permissions";
import { removeTree, rmSync } from "./remove";
import { kindAt } from "./resolve";

function renameAt(from: Place, to: Place): Status {
  if (from.relative === "." || to.relative === ".") return EBUSY;
  const rename = () => filesystem.rename(from.base, from.relative, to.base, to.relative);
  return from.absolute === to.absolute ? rename() : forgetting(to, rename);
}

/**
 * Mounts may be on different disks where the same folders natively are not, as /tmp and the home on a Mac.
 * The copy is made beside the target, which is so still replaced at once.
 */
function moveByCopying(from: Place, to: Place): Status {
  const copy = childOf(parentOf(to.absolute), withRandomEnd(".moving-"));
  try {
    cpSync(from.absolute, copy, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    const status = renameAt(placeOf(copy), to);
    if (status === 0) removeTree(from.absolute, kindAt(from, false));
    return status;
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    return -Math.abs(errno);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

export function renameSync(oldPath: unknown, newPath: unknown): void {
  const [path, dest] = [toPath(oldPath, "oldPath"), toPath(newPath, "newPath")];
  const status = between(path, dest, (from, to) => {
    const renamed = renameAt(from, to);
    return isCrossDevice(renamed, from, to) ? moveByCopying(from, to) : renamed;
  });
  check(status, "rename", path, dest);
}
