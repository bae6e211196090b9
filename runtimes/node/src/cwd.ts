// The working directory. WASI has none, so every relative path is resolved against this one.

import { validateString } from "./errors";
import { constants } from "./fs/constants";
import { check, ENOTDIR, failed } from "./fs/failures";
import { kindOf, realPath, working } from "./fs/resolve";

export function cwd(): string {
  return working.folder;
}

export function chdir(directory: string): void {
  validateString(directory, "directory");
  const real = realPath(directory, true);
  const kind = typeof real === "number" ? real : kindOf(real, true);
  check(failed(kind) || kind === constants.S_IFDIR ? kind : ENOTDIR, "chdir", working.folder, directory);
  working.folder = real as string;
}
