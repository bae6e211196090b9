// `util.inspect`: walks a value. Its parts are in ../inspect.

import { showProperty } from "../inspect/entries";
import { layOut } from "../inspect/layout";
import { BUILT_IN_CLASSES, identify, ownConstructor, title } from "../inspect/names";
import {
  colored,
  colors,
  type Context,
  CUSTOM,
  defaults,
  type InspectOptions,
  plain,
  styles,
} from "../inspect/options";
import { showPrimitive } from "../inspect/primitives";
import { type Shape, shapeOf } from "../inspect/shapes";
import { values } from "../native/values";
import { isProxy, isRegExp } from "./types";

export type { InspectOptions };

const INHERITED_LEVELS_SHOWN = 3;

function proxyParts(proxy: object): [target: object, handler: object] | undefined {
  try {
    return values.proxyDetails(proxy);
  } catch {
    return undefined;
  }
}

/** With `showHidden`, what the program's own classes define besides methods. */
function inheritedProperties(context: Context, value: object, level: number): string[] {
  const entries: string[] = [];
  const seen = new Set<string | symbol>(["constructor", ...Reflect.ownKeys(value)]);
  let holder = Object.getPrototypeOf(value);
  for (
    let i = 0;
    holder && i < INHERITED_LEVELS_SHOWN && !BUILT_IN_CLASSES.has(ownConstructor(holder)?.name ?? "");
    i++
  ) {
    for (const key of Reflect.ownKeys(holder)) {
      const slot = Object.getOwnPropertyDescriptor(holder, key)!;
      if (!seen.has(key) && typeof slot.value !== "function")
        entries.push(showProperty(context, value, key, slot, level, false));
      seen.add(key);
    }
    holder = Object.getPrototypeOf(holder);
  }
  return entries;
}

function entriesOf(context: Context, value: object, shape: Shape, level: number): string[] {
  const contents = shape.contents ? shape.contents(level) : [];
  const properties = shape.keys.map((key) =>
    showProperty(context, value, key, Object.getOwnPropertyDescriptor(value, key) ?? {}, level, "list" in shape),
  );
  const { sorted } = context;
  if (!sorted) return contents.concat(properties);
  const order = sorted === true ? undefined : sorted;
  return shape.list ? contents.concat(properties.sort(order)) : contents.concat(properties).sort(order);
}

function showObject(context: Context, value: object, level: number): string {
  const { stylize, path } = context;
  const identity = identify(context, value, level);
  const shape = shapeOf(context, value, identity);
  const isTooDeep = level > context.depth;
  path.push(value);
  try {
    const inherited = context.showHidden && !isTooDeep ? inheritedProperties(context, value, level) : [];
    const isEmpty = !shape.contents && shape.keys.length === 0 && inherited.length === 0;
    if (isEmpty || (isTooDeep && isRegExp(value)))
      return shape.head ? stylize(shape.head, shape.style ?? "") : shape.open + shape.close;
    if (isTooDeep) {
      const name = title(identity, Array.isArray(value) ? "Array" : "Object");
      return stylize(identity.className === null ? name : `[${name}]`, "special");
    }
    context.lastLevel = level + 1;
    const entries = entriesOf(context, value, shape, level + 1).concat(inherited);
    const reference = context.references.get(value);
    if (reference) {
      const mark = stylize(`<ref *${reference}>`, "special");
      if (context.compact === true) shape.open = `${mark} ${shape.open}`;
      else shape.head = shape.head ? `${mark} ${shape.head}` : mark;
    }
    return layOut(context, entries, shape, level + 1);
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error;
    return stylize(
      `[${identity.className}: Inspection interrupted prematurely. Maximum call stack size exceeded.]`,
      "special",
    );
  } finally {
    path.pop();
  }
}

function showValue(context: Context, given: unknown, level: number): string {
  if (given === null || (typeof given !== "object" && typeof given !== "function"))
    return showPrimitive(context, given);
  let value: object = given;
  if (isProxy(given)) {
    const parts = proxyParts(given);
    if (!parts) return context.stylize("<Revoked Proxy>", "special");
    if (context.showProxy) {
      if (level > context.depth) return context.stylize("Proxy [Array]", "special");
      const entries = parts.map((part) => context.show(part, level + 1, 2));
      return layOut(context, entries, { head: "", open: "Proxy [", close: "]" }, level + 1);
    }
    value = parts[0];
  }
  const custom: unknown = context.customInspect && Reflect.get(value, CUSTOM);
  if (typeof custom === "function" && custom !== inspect && ownConstructor(value)?.prototype !== value) {
    const options = { stylize: context.stylize, ...defaults, ...context.given };
    const shown: unknown = custom.call(given, options.depth === null ? null : context.depth - level, options, inspect);
    if (typeof shown === "string") return shown.replaceAll("\n", `\n${" ".repeat(context.indent)}`);
    if (shown !== given) return showValue(context, shown, level);
  }
  if (!context.path.includes(value)) return showObject(context, value, level);
  const { references } = context;
  if (!references.has(value)) references.set(value, references.size + 1);
  return context.stylize(`[Circular *${references.get(value)}]`, "special");
}

function show(this: Context, value: unknown, level: number, extraIndent = 0): string {
  this.indent += extraIndent;
  try {
    return showValue(this, value, level);
  } finally {
    this.indent -= extraIndent;
  }
}

/** The older form is `inspect(value, showHidden, depth, colors)`. */
export function inspect(
  value: unknown,
  options?: InspectOptions | boolean,
  depth?: number | null,
  withColors?: boolean,
): string {
  const given: InspectOptions = typeof options === "boolean" ? { showHidden: options } : { ...options };
  if (depth !== undefined && !("depth" in given)) given.depth = depth;
  if (withColors !== undefined) given.colors ??= withColors;
  const settings = options === undefined && depth === undefined && !withColors ? defaults : { ...defaults, ...given };
  const context = {
    __proto__: settings,
    depth: settings.depth ?? Infinity,
    maxArrayLength: Math.max(settings.maxArrayLength ?? Infinity, 0),
    maxStringLength: settings.maxStringLength ?? Infinity,
    stylize: settings.colors ? colored : (given.stylize ?? plain),
    given,
    indent: 0,
    path: [],
    references: new Map(),
    lastLevel: 0,
    show,
  };
  return showValue(context as unknown as Context, value, 0);
}

inspect.custom = CUSTOM;
inspect.colors = colors;
inspect.styles = styles;
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaults,
  set: (options) => Object.assign(defaults, options),
});
