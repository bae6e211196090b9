import { createPath } from "@bytecodealliance/jco-std/wasi/0.2.x/node/24.x.x/path";
import { cwd } from "../cwd";
import { dirname, extname, join, lastName, normalize, resolve } from "../path/posix";

const path = createPath({ initialCwd: cwd, getEnvironment: () => [] });
const withoutSuffix = path.basename;

function basename(name: string, suffix?: string): string {
  return suffix === undefined ? lastName(name) : withoutSuffix(name, suffix);
}

export default Object.assign(path, { resolve, normalize, join, dirname, basename, extname });
