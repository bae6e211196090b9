// `util.types`: what a value is to the engine, whatever its prototype says.

import { values } from "../native/values";

const { classId } = values;

/** A test for values of the same built-in class as one of the samples. */
function like<T = object>(sample: unknown, other: unknown = sample): (value: unknown) => value is T {
  const [first, second] = [classId(sample), classId(other)];
  return (value): value is T => {
    const id = classId(value);
    return id === first || id === second;
  };
}

const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)!.get!;
const named =
  <T>(name: string) =>
  (value: unknown): value is T =>
    typedArrayName.call(value) === name;
const PLAIN_OBJECT = classId({});

// Sloppy functions have a class of `arguments` of their own, and this module is strict.
export const isArgumentsObject = like(Function("return arguments")(), Function("'use strict'; return arguments")());
export const isArrayBuffer = like<ArrayBuffer>(new ArrayBuffer(0));
export const isSharedArrayBuffer = like<SharedArrayBuffer>(new SharedArrayBuffer(0));
export const isAnyArrayBuffer = like<ArrayBufferLike>(new ArrayBuffer(0), new SharedArrayBuffer(0));
export const isAsyncFunction = like(
  async () => {},
  async function* () {},
);
export const isGeneratorFunction = like(
  function* () {},
  async function* () {},
);
export const isGeneratorObject = like((function* () {})(), (async function* () {})());
export const isBigIntObject = like(Object(0n));
export const isBooleanObject = like(Object(false));
export const isNumberObject = like(Object(0));
export const isStringObject = like(Object(""));
export const isSymbolObject = like(Object(Symbol()));
export const isDataView = like<DataView>(new DataView(new ArrayBuffer(0)));
export const isDate = like<Date>(new Date(0));
export const isMap = like<Map<unknown, unknown>>(new Map());
export const isMapIterator = like(new Map().keys());
export const isSet = like<Set<unknown>>(new Set());
export const isSetIterator = like(new Set().keys());
export const isWeakMap = like(new WeakMap());
export const isWeakSet = like(new WeakSet());
export const isNativeError = like<Error>(new Error());
export const isPromise = like<Promise<unknown>>(Promise.resolve());
export const isProxy = like(new Proxy({}, {}));
export const isRegExp = like<RegExp>(/./);

export const isArrayBufferView = ArrayBuffer.isView;
export const isTypedArray = (value: unknown): value is NodeJS.TypedArray => typedArrayName.call(value) !== undefined;
export const isUint8Array = like<Uint8Array>(new Uint8Array(0));
export const isUint8ClampedArray = named<Uint8ClampedArray>("Uint8ClampedArray");
export const isUint16Array = named<Uint16Array>("Uint16Array");
export const isUint32Array = named<Uint32Array>("Uint32Array");
export const isInt8Array = named<Int8Array>("Int8Array");
export const isInt16Array = named<Int16Array>("Int16Array");
export const isInt32Array = named<Int32Array>("Int32Array");
export const isFloat16Array = named<NodeJS.TypedArray>("Float16Array");
export const isFloat32Array = named<Float32Array>("Float32Array");
export const isFloat64Array = named<Float64Array>("Float64Array");
export const isBigInt64Array = named<BigInt64Array>("BigInt64Array");
export const isBigUint64Array = named<BigUint64Array>("BigUint64Array");

export function isBoxedPrimitive(value: unknown): boolean {
  return (
    isNumberObject(value) ||
    isStringObject(value) ||
    isBooleanObject(value) ||
    isBigIntObject(value) ||
    isSymbolObject(value)
  );
}

function hasTag(value: unknown, tag: string): boolean {
  return (
    typeof value === "object" && value !== null && !isProxy(value) && Reflect.get(value, Symbol.toStringTag) === tag
  );
}

export const isModuleNamespaceObject = (value: unknown) => hasTag(value, "Module") && classId(value) !== PLAIN_OBJECT;
export const isKeyObject = (value: unknown) => hasTag(value, "KeyObject");
export const isCryptoKey = (value: unknown) => hasTag(value, "CryptoKey");
/** Only native addons make such values. */
export const isExternal = () => false;
