// What both forms of dns share. The host looks up the names that requests may go to, and answers no other query.

import { invalidArgType, invalidArgValue, validateOneOf, validateString } from "../errors";
import { names } from "../native/names";
import { refuse } from "../refusals";
import { format, isIP } from "./addresses";

const ORDERS = ["verbatim", "ipv4first", "ipv6first"] as const;
const FAILURES = { ENOTFOUND: -3008, EAI_FAIL: -3004 };
const NAME = /^[\w.-]+$/;
const OTHER_RECORDS = ["Any", "Caa", "Cname", "Mx", "Naptr", "Ns", "Ptr", "Soa", "Srv", "Tlsa", "Txt"];
const CODES =
  "NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT FILE " +
  "NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED";

export interface Address {
  address: string;
  family: number;
}

interface Lookup {
  family?: unknown;
  all?: boolean;
  order?: (typeof ORDERS)[number];
  verbatim?: boolean;
}

let defaultOrder: (typeof ORDERS)[number] = "verbatim";

/** Gives null if the host refuses, which it logs. */
function addressesOf(hostname: string, family: number): Address[] | null {
  const { domainToASCII } = require("node:url") as typeof import("node:url");
  const name = (NAME.test(hostname) ? hostname : domainToASCII(hostname)).toLowerCase();
  const found = name === "localhost" ? ["127.0.0.1", "::1"] : NAME.test(name) ? names.lookUp(name)?.map(format) : [];
  const addresses = found?.map((address) => ({ address, family: isIP(address) }));
  return addresses?.filter((each) => !family || each.family === family) ?? null;
}

function failure(code: string, syscall: string, hostname: string, errno?: number): Error {
  return Object.assign(new Error(`${syscall} ${code} ${hostname}`), { errno, code, syscall, hostname });
}

export function lookup(hostname: unknown, options: unknown): Address | Address[] {
  validateString(hostname, "hostname");
  if (options !== undefined && typeof options !== "number" && typeof options !== "object") {
    throw invalidArgType("options", ["integer", "object"], options);
  }
  const chosen = (typeof options === "number" ? { family: options } : (options ?? {})) as Lookup;
  const family = chosen.family === "IPv4" ? 4 : chosen.family === "IPv6" ? 6 : (chosen.family ?? 0);
  validateOneOf(family, typeof options === "number" ? "family" : "options.family", [0, 4, 6]);
  const found = isIP(hostname) ? [{ address: hostname, family: isIP(hostname) }] : addressesOf(hostname, family);
  if (!found?.[0]) {
    const code = found ? "ENOTFOUND" : "EAI_FAIL";
    throw failure(code, "getaddrinfo", hostname, FAILURES[code]);
  }
  const order = chosen.order ?? (chosen.verbatim === false ? "ipv4first" : defaultOrder);
  if (order !== "verbatim") found.sort((one, other) => (one.family - other.family) * (order === "ipv4first" ? 1 : -1));
  return chosen.all ? found : found[0];
}

function addressQuery(family: number, syscall: string) {
  return (name: unknown, options?: unknown) => {
    validateString(name, "name");
    const found = addressesOf(name, 0);
    const wanted = found?.filter((each) => each.family === family) ?? [];
    if (wanted.length === 0)
      throw failure(!found ? "EREFUSED" : found.length > 0 ? "ENODATA" : "ENOTFOUND", syscall, name);
    // The host does not say how long an answer holds, so it is not to be kept.
    return wanted.map(({ address }) =>
      (options as { ttl?: boolean } | undefined)?.ttl ? { address, ttl: 0 } : address,
    );
  };
}

function refusedQuery(what: string, syscall: string) {
  return (name: unknown): never => {
    validateString(name, "name");
    refuse(what);
    throw failure("EREFUSED", syscall, name);
  };
}

function resolve(name: unknown, type: unknown = "A"): unknown {
  validateString(type, "rrtype");
  const suffix = { A: "4", AAAA: "6" }[type] ?? OTHER_RECORDS.find((record) => record.toUpperCase() === type);
  if (!suffix) throw invalidArgValue("rrtype", type);
  return queries[`resolve${suffix}`]!(name);
}

type Query = (name: unknown, options?: unknown) => unknown;

const queries: Record<string, Query> = {
  resolve,
  resolve4: addressQuery(4, "queryA"),
  resolve6: addressQuery(6, "queryAaaa"),
  reverse: refusedQuery("a reverse DNS lookup", "getHostByAddr"),
};
for (const record of OTHER_RECORDS) {
  queries[`resolve${record}`] = refusedQuery(`a DNS query for ${record.toUpperCase()} records`, `query${record}`);
}

const servers = {
  getServers: () => [],
  /** Logged and not thrown: programs call it as they load, and lookups work without it. */
  setServers: () => void refuse("choosing DNS servers"),
};

/** The members that differ between the two forms only by `deliver`. */
export function members(deliver: (query: Query) => unknown) {
  const delivered = Object.fromEntries(Object.entries(queries).map(([name, query]) => [name, deliver(query)]));
  class Resolver {
    cancel(): void {}
  }
  Object.assign(Resolver.prototype, delivered, servers);
  return {
    ...delivered,
    ...servers,
    ...Object.fromEntries(CODES.split(" ").map((code) => [code, `E${code}`])),
    EOF: "EOF",
    Resolver,
    lookupService: deliver(refusedQuery("a reverse DNS lookup", "getnameinfo")),
    getDefaultResultOrder: () => defaultOrder,
    setDefaultResultOrder(order: unknown): void {
      validateOneOf(order, "dnsOrder", ORDERS);
      defaultOrder = order;
    },
  };
}
