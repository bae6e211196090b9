// KeyObject and CryptoKey, and the key that an argument stands for.

import type { Buffer } from "node:buffer";
import { isBinary } from "../../bytes";
import { codedError, illegalConstructor, invalidArgType, validateObject, validateOneOf } from "../../errors";
import { digest } from "../../native/digest";
import { asBuffer, BINARY_TYPES, bytesOf } from "../arguments";
import { toBigInt } from "./der";
import { readKey, writeKey, type Encoding } from "./formats";
import { base64url, readJwk, type Jwk } from "./jwk";
import { isPrivate, modulusLength, publicPart, type Key } from "./material";
import { writeSpki } from "./structures";

export type Material = Key | Uint8Array;
export type KeyType = "secret" | "public" | "private";

export interface KeyAlgorithm {
  name: string;
  hash?: { name: string };
  length?: number;
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: Uint8Array;
}

const KEY_TYPES = [...BINARY_TYPES, "string", "KeyObject", "CryptoKey"];

/** Kept apart from the objects, so that printing one shows no secret. */
const materials = new WeakMap<object, Material>();

export const materialOf = (key: KeyObject | CryptoKey) => materials.get(key)!;
export const typeOf = (material: Material): KeyType =>
  material instanceof Uint8Array ? "secret" : isPrivate(material) ? "private" : "public";
export const wrongKeyType = (type: string, expected: string) =>
  codedError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${type}, expected ${expected}.`);

/** Lets only this file construct keys. */
const permit = Symbol("permit");

export class KeyObject {
  constructor(token: unknown, material: Material) {
    if (token !== permit) throw invalidArgType("handle", "object", material);
    materials.set(this, material);
  }

  static from(key: unknown): KeyObject {
    if (!(key instanceof CryptoKey)) throw invalidArgType("key", "CryptoKey", key);
    return keyObject(materialOf(key));
  }

  get type(): KeyType {
    return typeOf(materialOf(this));
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }

  equals(other: unknown): boolean {
    if (!(other instanceof KeyObject)) throw invalidArgType("otherKeyObject", "KeyObject", other);
    const identity = (material: Material) =>
      material instanceof Uint8Array ? material : writeSpki(publicPart(material));
    return this.type === other.type && digest.equal(identity(materialOf(this)), identity(materialOf(other)));
  }

  toCryptoKey(algorithm: unknown, extractable: boolean, usages: string[]): CryptoKey {
    const { adoptKey } = require("../web/keys") as typeof import("../web/keys");
    return adoptKey(materialOf(this), algorithm, extractable, usages);
  }
}

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    return secretOf(this).length;
  }

  export(options: { format?: string } = {}): Buffer | Jwk {
    validateObject(options, "options");
    validateOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    return options.format === "jwk"
      ? { kty: "oct", k: base64url(secretOf(this)) }
      : asBuffer(new Uint8Array(secretOf(this)));
  }
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType(): string {
    return (materialOf(this) as Key).type;
  }

  get asymmetricKeyDetails(): object {
    const key = materialOf(this) as Key;
    if (key.type === "rsa") return { modulusLength: modulusLength(key), publicExponent: toBigInt(key.numbers[1]!) };
    return key.type === "ec" ? { namedCurve: key.curve.name } : {};
  }

  export(options: Encoding): Buffer | string | Jwk {
    validateObject(options, "options");
    return writeKey(materialOf(this) as Key, options);
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const CLASSES = { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject };

export const keyObject = (material: Material): KeyObject => new CLASSES[typeOf(material)](permit, material);

export class CryptoKey {
  readonly #algorithm: KeyAlgorithm;
  readonly #extractable: boolean;
  readonly #usages: string[];

  constructor(token: unknown, material: Material, algorithm: KeyAlgorithm, extractable: boolean, usages: string[]) {
    if (token !== permit) throw illegalConstructor();
    materials.set(this, material);
    this.#algorithm = algorithm;
    this.#extractable = extractable;
    this.#usages = usages;
  }

  get type(): KeyType {
    return typeOf(materialOf(this));
  }

  get extractable(): boolean {
    return this.#extractable;
  }

  get algorithm(): KeyAlgorithm {
    return this.#algorithm;
  }

  get usages(): string[] {
    return this.#usages;
  }

  get [Symbol.toStringTag](): string {
    return "CryptoKey";
  }

  [Symbol.for("nodejs.util.inspect.custom")](
    _depth: number,
    options: object,
    inspect: (value: unknown, options: object) => string,
  ): string {
    const { type, extractable, algorithm, usages } = this;
    return `CryptoKey ${inspect({ type, extractable, algorithm, usages }, options)}`;
  }
}

export function cryptoKey(
  material: Material,
  algorithm: KeyAlgorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  return new CryptoKey(permit, material, algorithm, extractable, usages);
}

export function secretOf(key: unknown, encoding?: string): Uint8Array {
  if (typeof key === "string" || isBinary(key)) return bytesOf(key, "key", encoding);
  const material = materials.get(key as object);
  if (!material) throw invalidArgType("key", KEY_TYPES, key);
  if (!(material instanceof Uint8Array)) throw wrongKeyType(typeOf(material), "secret");
  return material;
}

/** From PEM, a key object, or options with a `key`. Where a public key will do, the result may still be private. */
export function keyOf(input: unknown, wantsPrivate: boolean): Key {
  const hasOptions = typeof input === "object" && input !== null && !isBinary(input) && !materials.has(input);
  const options = (hasOptions ? input : { key: input }) as Encoding & { key: unknown };
  const { key } = options;
  const material = materials.get(key as object);
  if (material) {
    if (material instanceof Uint8Array || (wantsPrivate && !isPrivate(material)))
      throw wrongKeyType(typeOf(material), wantsPrivate ? "private" : "private or public");
    return material;
  }
  if (options.format === "jwk") {
    validateObject(key, "key.key");
    return readJwk(key as Jwk, wantsPrivate);
  }
  if (typeof key !== "string" && !isBinary(key))
    throw invalidArgType(hasOptions ? "key.key" : "key", wantsPrivate ? [...BINARY_TYPES, "string"] : KEY_TYPES, key);
  return readKey(bytesOf(key, "key", options.encoding), options, wantsPrivate);
}

export const createSecretKey = (key: unknown, encoding?: string) =>
  keyObject(new Uint8Array(bytesOf(key, "key", encoding)));
export const createPrivateKey = (key: unknown) => keyObject(keyOf(key, true));

export function createPublicKey(key: unknown): KeyObject {
  if (key instanceof KeyObject && key.type !== "private") throw wrongKeyType(key.type, "private");
  return keyObject(publicPart(keyOf(key, false)));
}
