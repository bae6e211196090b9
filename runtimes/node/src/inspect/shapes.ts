// Decides by an object's kind what `inspect` shows of it.

import { namedKeys, ownKeys } from "../util/keys";
import * as types from "../util/types";
import * as entries from "./entries";
import { boxHead, errorHead, errorKeys, functionHead, isError, unbox } from "./heads";
import type { Frame } from "./layout";
import { type Identity, title } from "./names";
import type { Context } from "./options";

export interface Shape extends Frame {
  keys: (string | symbol)[];
  /** The entries before the properties. Absent if there are none. */
  contents?: ((level: number) => string[]) | false;
  /** The style of `head` where it is all there is. */
  style?: string;
}

const VIEW_KEYS = ["byteLength", "byteOffset", "buffer"];

function listShape(context: Context, value: object, identity: Identity): Shape | undefined {
  const list = value as unknown[];
  const shape = (name: string, contents: Shape["contents"]) => ({
    head: "",
    open: `${name}[`,
    close: "]",
    list,
    keys: namedKeys(value, context.showHidden),
    contents,
  });
  if (Array.isArray(value)) {
    const isPlain = identity.className === "Array" && !identity.tag;
    return shape(
      isPlain ? "" : `${title(identity, "Array", list.length)} `,
      list.length > 0 && ((level) => entries.arrayEntries(context, list, level)),
    );
  }
  if (!types.isTypedArray(value)) return undefined;
  const hidden = context.showHidden ? ["BYTES_PER_ELEMENT", "length", ...VIEW_KEYS] : [];
  const contents = (level: number) => [
    ...entries.typedArrayEntries(context, value),
    ...entries.inheritedEntries(context, value, hidden, level),
  ];
  return shape(`${title(identity, identity.tag, list.length)} `, list.length + hidden.length > 0 && contents);
}

/** An object that a line of text stands for. */
function headedShape(context: Context, value: object, identity: Identity, keys: Shape["keys"]): Shape | undefined {
  const shape = (head: string, style?: string, shown = keys) => ({ head, open: "{", close: "}", keys: shown, style });
  const subclass = (kind: string) => (title(identity, kind) === kind ? "" : `${title(identity, kind)} `);
  if (typeof value === "function") return shape(functionHead(value, identity), "special");
  if (types.isRegExp(value)) return shape(subclass("RegExp") + String(new RegExp(value)), "regexp");
  if (types.isDate(value)) {
    const isValid = !Number.isNaN(Date.prototype.getTime.call(value));
    return shape(subclass("Date") + (isValid ? Date.prototype.toISOString.call(value) : "Invalid Date"), "date");
  }
  if (isError(value)) return shape(errorHead(context, value, identity), undefined, errorKeys(context, value, keys));
  if (!types.isBoxedPrimitive(value)) return undefined;
  const inner = unbox(value);
  return shape(
    boxHead(context, value, identity),
    typeof inner,
    keys.slice(typeof inner === "string" ? inner.length : 0),
  );
}

function containerShape(context: Context, value: object, identity: Identity, keys: Shape["keys"]): Shape {
  const shape = (name: string, contents?: Shape["contents"]) => ({
    head: "",
    open: `${name} {`,
    close: "}",
    keys,
    contents,
  });
  if (types.isSet(value)) {
    const items = [...Set.prototype.values.call(value)];
    return shape(
      title(identity, "Set", items.length),
      items.length > 0 && ((level) => entries.setEntries(context, items, level)),
    );
  }
  if (types.isMap(value)) {
    const pairs = [...Map.prototype.entries.call(value)];
    return shape(
      title(identity, "Map", pairs.length),
      pairs.length > 0 && ((level) => entries.mapEntries(context, pairs, level)),
    );
  }
  if (types.isMapIterator(value) || types.isSetIterator(value)) {
    const name = `[${types.isMapIterator(value) ? "Map" : "Set"} ${entries.yieldsPairs(value) ? "Entries" : "Iterator"}]`;
    return shape(name, (level) => entries.iteratorEntries(context, value, level));
  }
  if (types.isAnyArrayBuffer(value)) {
    const showsContents = !types.isTypedArray(context.path.at(-1));
    return shape(title(identity, "ArrayBuffer"), (level) => [
      ...(showsContents ? [entries.contentsEntry(context, value)] : []),
      ...entries.inheritedEntries(context, value, ["byteLength"], level),
    ]);
  }
  if (types.isDataView(value))
    return shape(title(identity, "DataView"), (level) => entries.inheritedEntries(context, value, VIEW_KEYS, level));
  if (types.isPromise(value))
    return shape(title(identity, "Promise"), (level) => entries.promiseEntries(context, value, level));
  if (types.isWeakSet(value)) return shape(title(identity, "WeakSet"), () => entries.unknownEntries(context));
  if (types.isWeakMap(value)) return shape(title(identity, "WeakMap"), () => entries.unknownEntries(context));
  if (types.isArgumentsObject(value)) return shape("[Arguments]");
  return shape(title(identity, types.isModuleNamespaceObject(value) ? "Module" : "Object"));
}

export function shapeOf(context: Context, value: object, identity: Identity): Shape {
  const list = listShape(context, value, identity);
  if (list) return list;
  const keys = ownKeys(value, context.showHidden);
  const isPlain =
    identity.className === "Object" && !identity.tag && typeof value === "object" && !types.isArgumentsObject(value);
  if (isPlain) return { head: "", open: "{", close: "}", keys };
  return headedShape(context, value, identity, keys) ?? containerShape(context, value, identity, keys);
}
