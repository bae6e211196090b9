// For the parts of Node's modules that the sandbox cannot give at all.

import { refuse } from "./refusals";

/** Functions that throw, whether they are called or constructed. */
export function unavailable<Name extends string>(
  module: string,
  names: Name[],
  remedy?: string,
): Record<Name, () => never> {
  const entries = names.map((name) => {
    const refusing = function () {
      throw refuse(`${module}.${name}`, remedy);
    };
    return [name, Object.defineProperty(refusing, "name", { value: name })];
  });
  return Object.fromEntries(entries) as Record<Name, () => never>;
}
