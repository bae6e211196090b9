// The arguments of `http.request`, checked, and what of them the sandbox cannot serve.

import { Buffer } from "node:buffer";
import { domainToASCII, urlToHttpOptions } from "node:url";

import { codedError, invalidArgType, validateNumber, validateString } from "../errors";
import type { Agent } from "./agent";
import { refuseProxy, refuseRequest, refuseUpgrade } from "./failures";
import { type Origin, authorityOf } from "./origin";
import { type HeaderValue, type OutgoingHeaders, validateHeaderName } from "./outgoing-headers";

const MAX_PORT = 65535;

export interface RequestOptions {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: number | string;
  defaultPort?: number;
  method?: string;
  path?: string;
  auth?: string;
  headers?: Record<string, HeaderValue> | string[] | string[][];
  setHost?: boolean;
  setDefaultHeaders?: boolean;
  joinDuplicateHeaders?: boolean;
  agent?: Agent | false | null;
  _defaultAgent?: Agent;
  timeout?: number;
  signal?: AbortSignal;
  socketPath?: string;
  createConnection?: unknown;
}

/** Takes `(url, options?, callback?)` and `(options, callback?)`. */
export function splitArguments([first, ...rest]: unknown[]): [RequestOptions, callback: unknown] {
  const url = typeof first === "string" ? new URL(first) : first;
  const base = (isUrl(url) ? urlToHttpOptions(url) : url) as RequestOptions;
  if (typeof rest[0] === "function") return [{ ...base }, rest[0]];
  return [{ ...base, ...(rest[0] as object) }, rest[1]];
}

/** What `url.parse` gives is options already. */
function isUrl(value: unknown): value is URL {
  const { href, protocol, auth, path } = (value ?? {}) as RequestOptions & { href?: string };
  return Boolean(href && protocol) && auth === undefined && path === undefined;
}

export function agentOf({ agent }: RequestOptions, defaultAgent: Agent): Agent {
  if (agent === false) return new (defaultAgent.constructor as typeof Agent)();
  if (agent === undefined || agent === null) return defaultAgent;
  if (typeof agent.addRequest === "function") return agent;
  throw invalidArgType("options.agent", ["Agent-like Object", "undefined", "false"], agent);
}

export function checkedOrigin(options: RequestOptions, agent: Agent, defaultAgent: Agent): Origin {
  // An agent that connects by itself guesses its protocol from Node's stack frames.
  const { protocol: expected, defaultPort } = "connect" in agent || !agent.protocol ? defaultAgent : agent;
  const protocol = options.protocol || defaultAgent.protocol;
  if (protocol !== expected) {
    throw codedError(TypeError, "ERR_INVALID_PROTOCOL", `Protocol "${protocol}" not supported. Expected "${expected}"`);
  }
  for (const name of ["hostname", "host"] as const) {
    if (typeof (options[name] ?? "") !== "string")
      throw invalidArgType(`options.${name}`, ["string", "undefined", "null"], options[name]);
  }
  const given = options.port || options.defaultPort || defaultPort;
  const port = Number(given);
  if (!Number.isInteger(port) || port < 0 || port > MAX_PORT) {
    const received = `type ${typeof given} (${typeof given === "string" ? `'${given}'` : given})`;
    throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", `Port should be >= 0 and < 65536. Received ${received}.`);
  }
  const host = options.hostname || options.host || "localhost";
  return { isTls: protocol === "https:", host: /[^\0-\x7f]/.test(host) ? domainToASCII(host) : host, port };
}

export function checkRequest({ path, method, timeout }: RequestOptions): void {
  if (path && /[^\x21-\xff]/.test(path)) {
    throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  }
  if (timeout !== undefined) validateNumber(timeout, "timeout", 0);
  validateString(method ?? "", "options.method");
  if (method) validateHeaderName(method, "Method");
}

export function setInitialHeaders(request: OutgoingHeaders, options: RequestOptions, origin: Origin): void {
  const { headers, auth } = options;
  if (Array.isArray(headers)) {
    const flat = headers.flat();
    for (let index = 0; index < flat.length; index += 2)
      request.appendHeader(flat[index] as string, flat[index + 1] as string);
    return;
  }
  for (const [name, value] of Object.entries(headers ?? {})) request.setHeader(name, value);
  if ((options.setHost ?? options.setDefaultHeaders ?? true) && !request.getHeader("host"))
    request.setHeader("Host", authorityOf(origin));
  if (auth && !request.getHeader("authorization"))
    request.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
}

/** The error for a request that needs more than the host's connector gives. */
export function refusalOf(
  request: OutgoingHeaders & { path: string; method: string; agent: Agent },
  options: RequestOptions,
  origin: Origin,
): Error | null {
  const { agent } = request;
  if (request.hasHeader("upgrade")) return refuseUpgrade();
  if (options.socketPath) return refuseRequest(`a request to the Unix-domain socket ${options.socketPath}`);
  if (request.method === "CONNECT") return refuseProxy("CONNECT");
  if (/^https?:\/\//i.test(request.path)) return refuseProxy(authorityOf(origin));
  if (Reflect.get(agent, "proxy") || Reflect.get(agent, "proxyOptions")) return refuseProxy(agent.constructor.name);
  if (options.createConnection && !options.agent)
    return refuseRequest("a request over a socket of the program's own", "leave out `createConnection`");
  const host = String(request.getHeader("host") ?? authorityOf(origin)).toLowerCase();
  const own = [authorityOf(origin), `${origin.host}:${origin.port}`, origin.host];
  if (own.some((name) => name.toLowerCase() === host)) return null;
  return refuseRequest(`the Host header ${host} in a request to ${authorityOf(origin)}`, "put that name in the URL");
}
