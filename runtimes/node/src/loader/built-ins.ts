import modules from "executa:modules";

import { codedError } from "../errors";
import { WASI_INTERFACES } from "./wasi-interfaces";

/** These exist only with "node:" before them. */
export const NEEDS_PREFIX = /^(sea|sqlite|test|test\/reporters)$/;

const makers = new Map(Object.entries(WASI_INTERFACES));
for (const [name, make] of Object.entries(modules)) {
  makers.set(`node:${name}`, make);
  if (!NEEDS_PREFIX.test(name)) makers.set(name, make);
}

export const builtInNames = Object.keys(modules);

export const isBuiltIn = (specifier: string): boolean => makers.has(specifier);

export function builtIn(specifier: string): unknown {
  const make = makers.get(specifier);
  if (!make) throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
  return make();
}
