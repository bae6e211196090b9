// What `inspect` calls an object: its class and its tag.

import { isEnumerable } from "../util/keys";
import type { Context } from "./options";

/** The language's classes: Node's own globals come later or are getters. */
export const BUILT_IN_CLASSES = new Set(
  Object.entries(Object.getOwnPropertyDescriptors(globalThis))
    .filter(([name, { value }]) => /^[A-Z]/.test(name) && typeof value === "function")
    .map(([name]) => name),
);

export interface Identity {
  /** Null for an object without a prototype. */
  className: string | null;
  tag: string;
}

export function ownConstructor(holder: object): (new () => unknown) | undefined {
  const value = Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
  return typeof value === "function" ? value : undefined;
}

function isInstance(value: object, constructor: new () => unknown): boolean {
  try {
    return value instanceof constructor;
  } catch {
    return false;
  }
}

function classNameOf(context: Context, value: object, level: number): string | null {
  for (let holder: object | null = value; holder; holder = Object.getPrototypeOf(holder)) {
    const constructor = ownConstructor(holder);
    if (constructor && constructor.name !== "" && isInstance(value, constructor)) return String(constructor.name);
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null) return null;
  if (level > context.depth) return "Object <Complex prototype>";
  return `Object <${classNameOf(context, prototype, level + 1) ?? `[Object: null prototype]${Object.keys(prototype).length > 0 ? "" : " {}"}`}>`;
}

export function identify(context: Context, value: object, level: number): Identity {
  const tag: unknown = Reflect.get(value, Symbol.toStringTag);
  const isListed = () => (context.showHidden ? Object.hasOwn : isEnumerable)(value, Symbol.toStringTag);
  return { className: classNameOf(context, value, level), tag: typeof tag === "string" && !isListed() ? tag : "" };
}

/** Whether `tag` is one of the words of a camel-case name. */
function isPartOf(tag: string, name: string): boolean {
  const at = name.indexOf(tag);
  const next = name[at + tag.length];
  return at >= 0 && (next === undefined || next !== next.toLowerCase());
}

/** Such as `Map(2)` or `Foo [Bar]`. `kind` stands in for the class of an object that has none. */
export function title({ className, tag }: Identity, kind: string, size?: number): string {
  const count = size === undefined ? "" : `(${size})`;
  if (className === null) return `[${kind}${count}: null prototype]${tag && tag !== kind ? ` [${tag}]` : ""}`;
  return `${className}${count}${tag && !isPartOf(tag, className) ? ` [${tag}]` : ""}`;
}
