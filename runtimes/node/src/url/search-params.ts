import { codedError, validateFunction } from "../errors";
import { CUSTOM, type InspectOptions } from "../inspect/options";
import { bytes, Encoding } from "../native/bytes";
import { inspect } from "../util/inspect";
import { defineInterface, requireArguments, toUsvString } from "../web/interfaces";

type Pair = [name: string, value: string];

const UNRESERVED = /^[\w*.-]*$/;
const ITERATOR_PROTOTYPE = Object.create(Iterator.prototype, {
  [Symbol.toStringTag]: { value: "URLSearchParams Iterator", configurable: true },
});

export const percentEncode = (character: string) =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

function encode(text: string): string {
  if (UNRESERVED.test(text)) return text;
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, percentEncode)
    .replaceAll("%20", "+");
}

/** Unlike `decodeURIComponent`, this keeps a stray `%` and replaces what is not UTF-8. */
function decode(text: string): string {
  const spaced = text.replaceAll("+", " ");
  if (!spaced.includes("%")) return spaced;
  return spaced.replace(/(?:%[\da-f]{2})+/gi, (run) => {
    const data = new Uint8Array(bytes.encode(run.replaceAll("%", ""), Encoding.hex));
    return bytes.decode(data, 0, data.length, Encoding.utf8);
  });
}

function parse(query: string): Pair[] {
  return query
    .split("&")
    .filter(Boolean)
    .map((part) => {
      const at = part.indexOf("=");
      return at < 0 ? [decode(part), ""] : [decode(part.slice(0, at)), decode(part.slice(at + 1))];
    });
}

function toPairs(init: unknown): Pair[] {
  if (init === undefined || init === null) return [];
  if (Object(init) !== init) return parse(toUsvString(init).replace(/^\?/, ""));
  const iterate = (init as Partial<Iterable<unknown>>)[Symbol.iterator];
  if (iterate === undefined || iterate === null)
    return Object.entries(init as object).map((pair) => pair.map(toUsvString) as Pair);
  if (typeof iterate !== "function")
    throw codedError(TypeError, "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
  return Array.from(init as Iterable<Iterable<unknown>>, (given) => {
    const pair = Object(given) === given && Symbol.iterator in given ? Array.from(given, toUsvString) : [];
    if (pair.length === 2) return pair as Pair;
    throw codedError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
  });
}

/** Makes `params` hold a URL's query, and call `onChange` whenever the program changes them. */
export let attach: (params: URLSearchParams, query: string, onChange: () => void) => void;

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: (() => void) | undefined;

  static {
    attach = (params, query, onChange) => ([params.#pairs, params.#onChange] = [parse(query), onChange]);
  }

  constructor(init: unknown = undefined) {
    this.#pairs = toPairs(init);
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(name: unknown, value: unknown): void {
    requireArguments(arguments.length, "name", "value");
    this.#pairs.push([toUsvString(name), toUsvString(value)]);
    this.#onChange?.();
  }

  #matcher(givenName: unknown, givenValue?: unknown): (pair: Pair) => boolean {
    const [name, value] = [toUsvString(givenName), givenValue === undefined ? undefined : toUsvString(givenValue)];
    return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
  }

  delete(name: unknown, value: unknown = undefined): void {
    requireArguments(arguments.length, "name");
    const matches = this.#matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  get(name: unknown): string | null {
    requireArguments(arguments.length, "name");
    return this.#pairs.find(this.#matcher(name))?.[1] ?? null;
  }

  getAll(name: unknown): string[] {
    requireArguments(arguments.length, "name");
    return this.#pairs.filter(this.#matcher(name)).map(([, value]) => value);
  }

  has(name: unknown, value: unknown = undefined): boolean {
    requireArguments(arguments.length, "name");
    return this.#pairs.some(this.#matcher(name, value));
  }

  set(name: unknown, value: unknown): void {
    requireArguments(arguments.length, "name", "value");
    const added: Pair = [toUsvString(name), toUsvString(value)];
    const first = this.#pairs.findIndex(([other]) => other === added[0]);
    if (first < 0) this.#pairs.push(added);
    else this.#pairs = this.#pairs.with(first, added).filter(([other], i) => i === first || other !== added[0]);
    this.#onChange?.();
  }

  sort(): void {
    this.#pairs.sort(([left], [right]) => (left < right ? -1 : left > right ? 1 : 0));
    this.#onChange?.();
  }

  /** Sees changes made on the way, as the standard asks. */
  #iterate<Item>(pick: (pair: Pair) => Item): IterableIterator<Item> {
    let index = 0;
    const next = () =>
      index < this.#pairs.length
        ? { value: pick(this.#pairs[index++]!), done: false }
        : { value: undefined, done: true };
    return Object.create(ITERATOR_PROTOTYPE, { next: { value: next, writable: true, configurable: true } });
  }

  entries(): IterableIterator<Pair> {
    return this.#iterate(([name, value]) => [name, value]);
  }

  forEach(callback: (value: string, name: string, params: this) => void, self: unknown = undefined): void {
    validateFunction(callback, "callback");
    for (const [name, value] of this.#iterate((pair) => pair)) callback.call(self, value, name, this);
  }

  keys(): IterableIterator<string> {
    return this.#iterate(([name]) => name);
  }

  values(): IterableIterator<string> {
    return this.#iterate(([, value]) => value);
  }

  toString(): string {
    return this.#pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
  }

  [CUSTOM](depth: number | null, options: InspectOptions): string {
    if (depth !== null && depth < 0) return options.stylize!("[Object]", "special");
    const entries = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    const line = entries.join(", ");
    const body = line.length > options.breakLength! ? `\n  ${entries.join(",\n  ")} ` : line && ` ${line} `;
    return `${this.constructor.name} {${body}}`;
  }
}

defineInterface(URLSearchParams, "URLSearchParams");
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});
