// What Web IDL asks of every class, and how Node shows such objects.

import { missingArgs } from "../errors";
import { CUSTOM, type InspectOptions } from "../inspect/options";
import { inspect } from "../util/inspect";

/** Makes the members enumerable, sets the tag, and lets `inspect` show the members `shown`. */
export function defineInterface(type: { prototype: object }, name: string, shown?: readonly string[]): void {
  const { prototype } = type;
  Object.defineProperty(type, "name", { value: name });
  for (const key of Object.getOwnPropertyNames(prototype))
    if (key !== "constructor") Object.defineProperty(prototype, key, { enumerable: true });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!shown) return;
  function show(this: object, depth: number | null, options: InspectOptions): string {
    if (depth !== null && depth < 0) return `[${this.constructor.name}]`;
    const members = Object.fromEntries(shown!.map((key) => [key, Reflect.get(this, key)]));
    return `${this.constructor.name} ${inspect(members, { ...options, depth })}`;
  }
  Object.defineProperty(prototype, CUSTOM, { value: show, writable: true, configurable: true });
}

export function requireArguments(given: number, ...names: string[]): void {
  if (given < names.length) throw missingArgs(...names);
}

export const toUsvString = (value: unknown) => `${value}`.toWellFormed();
