// The parts of `util` that come from jco-std.

import * as std from "@bytecodealliance/jco-std/wasi/0.2.x/node/24.x.x/util";

import { validateObject } from "../errors";
import { restoreNames } from "../names";

export const { diff, MIMEParams, MIMEType, parseEnv } = restoreNames({ ...std });

export function parseArgs(config: { args?: string[] } = {}): unknown {
  validateObject(config, "config");
  return std.parseArgs({ ...config, args: config.args ?? process.argv.slice(2) });
}
