// `structuredClone`.

import { invalidArgType, missingArgs } from "../errors";
import { unbox } from "../inspect/heads";
import { values } from "../native/values";
import * as types from "../util/types";
import { Blob, File } from "./blob";
import { DOMException } from "./dom-exception";

/** Marks an object that can only be transferred. Both ends are in this instance, so it arrives as itself. */
export const TRANSFERABLE = Symbol("transferable");

/** What the functions of `worker_threads` have marked. */
export const marked = { uncloneable: new WeakSet<object>(), untransferable: new WeakSet<object>() };

const PLAIN_OBJECT = values.classId({});
const ERROR_TYPES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

type Copies = Map<unknown, unknown>;

const cloneError = (message: string) => new DOMException(message, "DataCloneError");

function uncloneable(value: unknown): Error {
  const name =
    typeof value === "object"
      ? `#<${types.isProxy(value) ? "Object" : Object(value).constructor?.name}>`
      : String(value);
  return cloneError(`${name} could not be cloned.`);
}

function copyView(view: ArrayBufferView, copies: Copies): ArrayBufferView {
  const buffer = copy(view.buffer, copies) as ArrayBuffer;
  if (!types.isTypedArray(view)) return new DataView(buffer, view.byteOffset, view.byteLength);
  const Type = Reflect.get(globalThis, view[Symbol.toStringTag]) as Uint8ArrayConstructor;
  return new Type(buffer, view.byteOffset, view.length);
}

/** The copy of an object that holds no other values of the program. */
function copyLeaf(value: object, copies: Copies): object {
  if (types.isDate(value)) return new Date(value);
  if (types.isRegExp(value)) return new RegExp(value);
  if (types.isSharedArrayBuffer(value)) return value;
  if (ArrayBuffer.isView(value)) return copyView(value, copies);
  if (types.isBoxedPrimitive(value) && !types.isSymbolObject(value)) return Object(unbox(value));
  if (value instanceof File) return new File([value], value.name, value);
  if (value instanceof Blob) return value.slice(0, value.size, value.type);
  if (!types.isArrayBuffer(value)) throw uncloneable(value);
  if (value.detached) throw cloneError("An ArrayBuffer is detached and could not be cloned.");
  const made = new ArrayBuffer(value.byteLength, value.resizable ? value : undefined);
  new Uint8Array(made).set(new Uint8Array(value));
  return made;
}

function copy(value: unknown, copies: Copies): unknown {
  // Ours is a proxy, and Node's is not.
  if (value === process.env) return { ...process.env };
  if (typeof value === "symbol" || typeof value === "function" || types.isProxy(value)) throw uncloneable(value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  // A key never changes, so it serves as its own copy.
  if (types.isKeyObject(value) || types.isCryptoKey(value)) return value;
  if (marked.uncloneable.has(value)) throw cloneError("Cannot clone object of unsupported type.");
  if (value instanceof URL || value instanceof URLSearchParams)
    throw cloneError("Cannot clone object of unsupported type.");
  const remember = <T>(made: T) => (copies.set(value, made), made);
  if (Array.isArray(value) || (values.classId(value) === PLAIN_OBJECT && !(value instanceof Blob))) {
    if (TRANSFERABLE in value)
      throw cloneError("Object that needs transfer was found in message but not listed in transferList");
    const made = remember(Array.isArray(value) ? new Array(value.length) : {}) as Record<string, unknown>;
    for (const key of Object.keys(value)) {
      const item = copy(Reflect.get(value, key), copies);
      if (key === "__proto__")
        Object.defineProperty(made, key, { value: item, writable: true, enumerable: true, configurable: true });
      else made[key] = item;
    }
    return made;
  }
  if (types.isMap(value)) {
    const made = remember(new Map());
    for (const [key, item] of [...Map.prototype.entries.call(value)]) made.set(copy(key, copies), copy(item, copies));
    return made;
  }
  if (types.isSet(value)) {
    const made = remember(new Set());
    for (const item of [...Set.prototype.values.call(value)]) made.add(copy(item, copies));
    return made;
  }
  if (value instanceof DOMException) return remember(new DOMException(value.message, value.name));
  if (!types.isNativeError(value)) return remember(copyLeaf(value, copies));
  const Type = ERROR_TYPES.find(({ name }) => name === value.name) ?? Error;
  const made = remember(new Type(Object.hasOwn(value, "message") ? value.message : undefined));
  Object.defineProperty(made, "stack", { value: value.stack, writable: true, configurable: true });
  if (Object.hasOwn(value, "cause"))
    Object.defineProperty(made, "cause", { value: copy(value.cause, copies), writable: true, configurable: true });
  return made;
}

export function cloneAndTransfer(value: unknown, transferred: object[]): unknown {
  const copies: Copies = new Map();
  for (const item of transferred) {
    if (marked.untransferable.has(item)) throw cloneError("Cannot transfer object of unsupported type.");
    if (TRANSFERABLE in Object(item)) copies.set(item, item);
    else if (!types.isArrayBuffer(item) || item.detached) throw cloneError("Found invalid object in transferList.");
  }
  const made = copy(value, copies);
  for (const item of transferred) if (types.isArrayBuffer(item)) item.transfer(0);
  return made;
}

export function structuredClone(value: unknown, options?: { transfer?: Iterable<object> } | null): unknown {
  if (arguments.length === 0) throw missingArgs("value");
  if (options !== undefined && typeof options !== "object") throw invalidArgType("options", "Object", options);
  return cloneAndTransfer(value, [...(options?.transfer ?? [])]);
}
