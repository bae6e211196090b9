// The entries between an object's braces: its properties, and the contents of the built-in containers.

import { bytes, Encoding } from "../native/bytes";
import { values } from "../native/values";
import { isIndex } from "../util/keys";
import { layOut } from "./layout";
import type { Context } from "./options";
import { counted, showKey, showPrimitive } from "./primitives";
import { displayWidth } from "./width";

const STEP = 2;
const PromiseState = { pending: 0, fulfilled: 1 };
const IteratorKind = { keys: 0, entries: 2 };

function showAccessor(context: Context, receiver: object, { get, set }: PropertyDescriptor, level: number): string {
  const special = (text: string) => context.stylize(text, "special");
  const label = get && set ? "Getter/Setter" : get ? "Getter" : "Setter";
  if (!get || (context.getters !== true && context.getters !== (set ? "set" : "get"))) return special(`[${label}]`);
  let shown: string;
  try {
    const value: unknown = get.call(receiver);
    shown = context.show(value, level, STEP);
    if (typeof value === "object" && value !== null) return `${special(`[${label}]`)} ${shown}`;
  } catch (error) {
    shown = `<Inspection threw (${(error as Error).message})>`;
  }
  return `${special(`[${label}:`)} ${shown}${special("]")}`;
}

function showSlot(context: Context, receiver: object, slot: PropertyDescriptor, level: number, indent = STEP): string {
  return slot.get || slot.set ? showAccessor(context, receiver, slot, level) : context.show(slot.value, level, indent);
}

export function showProperty(
  context: Context,
  receiver: object,
  key: string | symbol,
  slot: PropertyDescriptor,
  level: number,
  isInList: boolean,
): string {
  const isDense = context.compact === true && !isInList;
  const indent = isDense ? STEP + 1 : STEP;
  const shown = showSlot(context, receiver, slot, level, indent);
  const gap = isDense && displayWidth(shown) > context.breakLength ? `\n${" ".repeat(context.indent + indent)}` : " ";
  return `${showKey(context, key, slot.enumerable !== false)}:${gap}${shown}`;
}

/** The entries of the first `maxArrayLength` items, and one for the rest. */
function limited<T>(context: Context, items: Iterable<T>, size: number, show: (item: T) => string): string[] {
  const entries: string[] = [];
  for (const item of items) {
    if (entries.length >= context.maxArrayLength)
      return [...entries, `... ${counted(size - entries.length, "more item")}`];
    entries.push(show(item));
  }
  return entries;
}

export function arrayEntries(context: Context, array: unknown[], level: number): string[] {
  const entries: string[] = [];
  let filled: number[] | undefined;
  let index = 0;
  while (index < array.length && entries.length < context.maxArrayLength) {
    const slot = Object.getOwnPropertyDescriptor(array, index);
    let next = index + 1;
    if (!slot) {
      filled ??= Object.keys(array).filter(isIndex).map(Number);
      next = filled.find((other) => other > index) ?? array.length;
    }
    entries.push(
      slot
        ? showSlot(context, array, slot, level)
        : context.stylize(`<${counted(next - index, "empty item")}>`, "undefined"),
    );
    index = next;
  }
  if (index < array.length) entries.push(`... ${counted(array.length - index, "more item")}`);
  return entries;
}

export function typedArrayEntries(context: Context, array: NodeJS.TypedArray): string[] {
  return limited<unknown>(context, Uint8Array.prototype.values.call(array), array.length, (item) =>
    showPrimitive(context, item),
  );
}

export function setEntries(context: Context, items: unknown[], level: number): string[] {
  return limited(context, items, items.length, (item) => context.show(item, level, STEP));
}

export function mapEntries(context: Context, pairs: [unknown, unknown][], level: number): string[] {
  return limited(
    context,
    pairs,
    pairs.length,
    ([key, value]) => `${context.show(key, level, STEP)} => ${context.show(value, level, STEP)}`,
  );
}

export const unknownEntries = (context: Context) => [context.stylize("<items unknown>", "special")];
export const yieldsPairs = (iterator: object) => values.iteratorDetails(iterator)[1] === IteratorKind.entries;

export function iteratorEntries(context: Context, iterator: object, level: number): string[] {
  const [collection, kind, hasStarted] = values.iteratorDetails(iterator);
  if (!collection) return [];
  if (hasStarted) return unknownEntries(context);
  if (kind !== IteratorKind.entries)
    return setEntries(context, [...(kind === IteratorKind.keys ? collection.keys() : collection.values())], level);
  return limited(context, collection.entries(), collection.size, (pair) => {
    const halves = pair.map((half) => context.show(half, level, STEP));
    return layOut(
      Object.create(context, { indent: { value: context.indent + STEP } }),
      halves,
      { head: "", open: "[", close: "]" },
      level,
    );
  });
}

export function promiseEntries(context: Context, promise: object, level: number): string[] {
  const [state, result] = values.promiseDetails(promise);
  if (state === PromiseState.pending) return [context.stylize("<pending>", "special")];
  const shown = context.show(result, level, STEP);
  return [state === PromiseState.fulfilled ? shown : `${context.stylize("<rejected>", "special")} ${shown}`];
}

export function contentsEntry(context: Context, buffer: ArrayBufferLike): string {
  if (Reflect.get(buffer, "detached")) return context.stylize("(detached)", "special");
  const hex = bytes.decode(
    new Uint8Array(buffer),
    0,
    Math.min(context.maxArrayLength, buffer.byteLength),
    Encoding.hex,
  );
  const omitted = buffer.byteLength - context.maxArrayLength;
  const rest = omitted > 0 ? ` ... ${counted(omitted, "more byte")}` : "";
  return `${context.stylize("[Uint8Contents]", "special")}: <${hex.replace(/..(?!$)/g, "$& ")}${rest}>`;
}

/** Values that getters of the prototype give. */
export function inheritedEntries(context: Context, value: object, keys: string[], level: number): string[] {
  return keys.map(
    (key) => `${context.stylize(`[${key}]`, "string")}: ${context.show(Reflect.get(value, key), level, STEP)}`,
  );
}
