import { invalidArgValue, plainCodedError, validateInt32, validateObject, validateString } from "../errors";
import { format, parseV4, parseV6, type Parts } from "./addresses";
import { toPort } from "./sockets";

/** An IPv4 address is compared as the IPv6 address that stands for it. */
const V4_PREFIX = 0xffffn;
const BITS = { ipv4: 32, ipv6: 128 };

type Family = keyof typeof BITS;

function parse(address: string, family: string): Parts | undefined {
  return family === "ipv4" ? parseV4(address) : parseV6(address);
}

function toFamily(family: unknown, name: string): Family {
  const lower = typeof family === "string" ? family.toLowerCase() : family;
  if (lower !== "ipv4" && lower !== "ipv6") throw invalidArgValue(name, family);
  return lower;
}

export class SocketAddress {
  readonly #fields: { address: string; port: number; family: Family; flowlabel: number };

  constructor(options: unknown = {}) {
    validateObject(options, "options");
    const given = options as { address?: unknown; port?: unknown; family?: unknown; flowlabel?: number };
    const family = toFamily(given.family ?? "ipv4", "options.family");
    const { address = family === "ipv4" ? "127.0.0.1" : "::", port = 0, flowlabel = 0 } = given;
    validateString(address, "options.address");
    const parts = parse(address, family);
    if (!parts) throw plainCodedError(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.#fields = { address: format(parts), port: toPort(port, "options.port"), family, flowlabel };
  }

  static isSocketAddress(value: unknown): value is SocketAddress {
    return value instanceof SocketAddress;
  }

  static parse(input: unknown): SocketAddress | undefined {
    validateString(input, "input");
    const { hostname = "", port = "" } = URL.parse(`http://${input}`) ?? {};
    const [address, family] = hostname.startsWith("[") ? [hostname.slice(1, -1), "ipv6"] : [hostname, "ipv4"];
    return parse(address, family) && new SocketAddress({ address, family, port: Number(port) });
  }

  get address(): string {
    return this.#fields.address;
  }

  get port(): number {
    return this.#fields.port;
  }

  get family(): Family {
    return this.#fields.family;
  }

  get flowlabel(): number {
    return this.#fields.flowlabel;
  }

  toJSON(): object {
    return { ...this.#fields };
  }
}

function toAddress(address: unknown, family: unknown, name: string): SocketAddress {
  if (address instanceof SocketAddress) return address;
  validateString(address, name);
  validateString(family, "family");
  return new SocketAddress({ address, family });
}

function toNumber({ address, family }: SocketAddress): bigint {
  const [start, bits] = family === "ipv4" ? [V4_PREFIX, 8n] : [0n, 16n];
  return parse(address, family)!.reduce((number, part) => (number << bits) | BigInt(part), start);
}

const label = ({ address, family }: SocketAddress) => `${family === "ipv4" ? "IPv4" : "IPv6"} ${address}`;

export class BlockList {
  readonly #rules: { text: string; first: bigint; last: bigint }[] = [];

  static isBlockList(value: unknown): value is BlockList {
    return value instanceof BlockList;
  }

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }

  addAddress(address: unknown, family: unknown = "ipv4"): void {
    const only = toAddress(address, family, "address");
    this.#rules.unshift({ text: `Address: ${label(only)}`, first: toNumber(only), last: toNumber(only) });
  }

  addRange(start: unknown, end: unknown, family: unknown = "ipv4"): void {
    const [from, to] = [toAddress(start, family, "start"), toAddress(end, family, "end")];
    if (toNumber(from) > toNumber(to)) throw invalidArgValue("start", from, "must come before end");
    this.#rules.unshift({ text: `Range: ${label(from)}-${to.address}`, first: toNumber(from), last: toNumber(to) });
  }

  addSubnet(network: unknown, prefix: unknown, family: unknown = "ipv4"): void {
    const base = toAddress(network, family, "network");
    validateInt32(prefix, "prefix", 0, BITS[base.family]);
    const hosts = (1n << BigInt(BITS[base.family] - prefix)) - 1n;
    const first = toNumber(base) & ~hosts;
    this.#rules.unshift({ text: `Subnet: ${label(base)}/${prefix}`, first, last: first | hosts });
  }

  check(address: unknown, family: unknown = "ipv4"): boolean {
    if (typeof address === "string" && typeof family === "string" && !parse(address, family.toLowerCase()))
      return false;
    const number = toNumber(toAddress(address, family, "address"));
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }

  toJSON(): string[] {
    return this.rules;
  }
}
