import { invalidArgType, plainCodedError } from "../errors";
import { Blob, objectUrls } from "../web/blob";
import { defineInterface, requireArguments, toUsvString } from "../web/interfaces";
import { hostOf, machine, originOf, parse, parsePart, pathOf, serialize, type UrlRecord } from "./record";
import { attach, URLSearchParams } from "./search-params";

const SHOWN = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "searchParams",
  "hash",
];

function parseWithBase(input: unknown, base: unknown): UrlRecord | null {
  const text = toUsvString(input);
  if (base === undefined) return parse(text);
  const baseRecord = parse(toUsvString(base));
  return baseRecord && parse(text, baseRecord);
}

function parseOrThrow(input: unknown, base?: unknown): UrlRecord {
  const record = parseWithBase(input, base);
  if (record) return record;
  throw plainCodedError(TypeError, "ERR_INVALID_URL", "Invalid URL", {
    input: `${input}`,
    ...(base !== undefined && { base: `${base}` }),
  });
}

export class URL {
  #record: UrlRecord;
  #params: URLSearchParams | undefined;
  /** The query is written when it is next read, so that many `append`s do not each write it all. */
  #isQueryStale = false;

  constructor(input: unknown, base: unknown = undefined) {
    requireArguments(arguments.length, "url");
    this.#record = parseOrThrow(input, base);
  }

  static parse(input: unknown, base: unknown = undefined): URL | null {
    requireArguments(arguments.length, "url");
    return parseWithBase(input, base) && new URL(input, base);
  }

  static canParse(input: unknown, base: unknown = undefined): boolean {
    requireArguments(arguments.length, "url");
    return parseWithBase(input, base) !== null;
  }

  static createObjectURL(blob: unknown): string {
    if (!(blob instanceof Blob)) throw invalidArgType("obj", "Blob", blob);
    const url = `blob:nodedata:${crypto.randomUUID()}`;
    objectUrls.set(url, blob);
    return url;
  }

  static revokeObjectURL(url: unknown): void {
    objectUrls.delete(`${url}`);
  }

  get #current(): UrlRecord {
    if (this.#isQueryStale) this.#record.query = this.#params!.toString() || null;
    this.#isQueryStale = false;
    return this.#record;
  }

  get #hasOpaquePath(): boolean {
    return typeof this.#record.path === "string";
  }

  get #takesUserAndPort(): boolean {
    return Boolean(this.#record.host) && this.#record.scheme !== "file";
  }

  #updateParams(): void {
    this.#isQueryStale = false;
    if (this.#params) attach(this.#params, this.#record.query ?? "", () => (this.#isQueryStale = true));
  }

  #setEnding(part: "query" | "fragment", mark: string, value: unknown): void {
    const text = toUsvString(value);
    this.#record[part] = text === "" ? null : "";
    if (text !== "") parsePart(this.#record, text.startsWith(mark) ? text.slice(1) : text, part);
  }

  toString(): string {
    return serialize(this.#current);
  }

  get href(): string {
    return serialize(this.#current);
  }
  set href(value: unknown) {
    this.#record = parseOrThrow(value);
    this.#updateParams();
  }

  get origin(): string {
    return originOf(this.#record);
  }

  get protocol(): string {
    return `${this.#record.scheme}:`;
  }
  set protocol(value: unknown) {
    parsePart(this.#record, `${value}:`, "scheme start");
  }

  get username(): string {
    return this.#record.username;
  }
  set username(value: unknown) {
    if (this.#takesUserAndPort) machine().setTheUsername(this.#record, toUsvString(value));
  }

  get password(): string {
    return this.#record.password;
  }
  set password(value: unknown) {
    if (this.#takesUserAndPort) machine().setThePassword(this.#record, toUsvString(value));
  }

  get host(): string {
    return hostOf(this.#record);
  }
  set host(value: unknown) {
    if (!this.#hasOpaquePath) parsePart(this.#record, toUsvString(value), "host");
  }

  get hostname(): string {
    return this.#record.host ?? "";
  }
  set hostname(value: unknown) {
    if (!this.#hasOpaquePath) parsePart(this.#record, toUsvString(value), "hostname");
  }

  get port(): string {
    return `${this.#record.port ?? ""}`;
  }
  set port(value: unknown) {
    if (`${value}` === "") this.#record.port = null;
    else if (this.#takesUserAndPort) parsePart(this.#record, `${value}`, "port");
  }

  get pathname(): string {
    return pathOf(this.#record);
  }
  set pathname(value: unknown) {
    if (this.#hasOpaquePath) return;
    const text = toUsvString(value);
    this.#record.path = [];
    parsePart(this.#record, text, "path start");
  }

  get search(): string {
    const { query } = this.#current;
    return query ? `?${query}` : "";
  }
  set search(value: unknown) {
    this.#setEnding("query", "?", value);
    this.#updateParams();
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#updateParams();
    }
    return this.#params;
  }

  get hash(): string {
    const { fragment } = this.#record;
    return fragment ? `#${fragment}` : "";
  }
  set hash(value: unknown) {
    this.#setEnding("fragment", "#", value);
  }

  toJSON(): string {
    return serialize(this.#current);
  }
}

defineInterface(URL, "URL", SHOWN);
