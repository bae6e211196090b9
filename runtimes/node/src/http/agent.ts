import EventEmitter from "node:events";

import { invalidArgValue, validateNumber } from "../errors";
import { refuse } from "../refusals";
import type { ClientRequest } from "./client-request";
import type { Socket } from "./socket";

export interface AgentOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  maxSockets?: number;
  maxFreeSockets?: number;
  maxTotalSockets?: number;
  scheduling?: string;
  timeout?: number;
}

interface Destination {
  host?: string;
  port?: number | string;
  localAddress?: string;
  family?: number;
}

export const GLOBAL_AGENT_OPTIONS = { keepAlive: true, scheduling: "lifo", timeout: 5000 };

/** Limits how many requests run at once. It keeps no connections, as the host makes one for each request. */
export class Agent extends EventEmitter {
  static defaultMaxSockets = Infinity;

  options: AgentOptions;
  defaultPort = 80;
  protocol = "http:";
  requests = Object.create(null) as Record<string, ClientRequest[]>;
  sockets = Object.create(null) as Record<string, Socket[]>;
  freeSockets = Object.create(null) as Record<string, Socket[]>;
  keepAliveMsecs: number;
  keepAlive: boolean;
  maxSockets: number;
  maxFreeSockets: number;
  scheduling: string;
  maxTotalSockets: number;
  totalSocketCount = 0;

  constructor(given?: AgentOptions) {
    super();
    const options = (this.options = Object.assign(Object.create(null) as object, { noDelay: true }, given, {
      path: null,
    }));
    this.keepAliveMsecs = options.keepAliveMsecs || 1000;
    this.keepAlive = options.keepAlive || false;
    this.maxSockets = options.maxSockets || Agent.defaultMaxSockets;
    this.maxFreeSockets = options.maxFreeSockets || 256;
    this.scheduling = options.scheduling || "lifo";
    this.maxTotalSockets = options.maxTotalSockets ?? Infinity;
    validateNumber(this.maxTotalSockets, "maxTotalSockets", 1);
    if (this.scheduling !== "fifo" && this.scheduling !== "lifo") {
      throw invalidArgValue("scheduling", this.scheduling, "must be one of: 'fifo', 'lifo'");
    }
  }

  getName({ host, port, localAddress, family }: Destination = {}): string {
    return `${host || "localhost"}:${port || ""}:${localAddress || ""}${family === 4 || family === 6 ? `:${family}` : ""}`;
  }

  addRequest(request: ClientRequest, options: Destination): void {
    const name = this.getName(options);
    (this.requests[name] ??= []).push(request);
    admit(this, name);
  }

  createConnection(): never {
    throw refuse("opening a socket through an HTTP agent", "use http.request or fetch");
  }

  createSocket(): never {
    return this.createConnection();
  }

  keepSocketAlive(): boolean {
    return false;
  }

  reuseSocket(): void {}

  destroy(): void {
    for (const socket of Object.values(this.sockets).flat()) socket.destroy();
  }
}

export class HttpsAgent extends Agent {
  override defaultPort = 443;
  override protocol = "https:";
}

Object.defineProperty(HttpsAgent, "name", { value: "Agent" });

function admit(agent: Agent, name: string): void {
  const { requests, sockets } = agent;
  while ((sockets[name]?.length ?? 0) < agent.maxSockets && agent.totalSocketCount < agent.maxTotalSockets) {
    const request = requests[name]?.[0];
    if (!request) return;
    remove(requests, name, request);
    const socket = request.openSocket(() => {
      remove(sockets, name, socket);
      agent.totalSocketCount--;
      for (const waiting of Object.keys(requests)) admit(agent, waiting);
    });
    (sockets[name] ??= []).push(socket);
    agent.totalSocketCount++;
  }
}

function remove<T>(lists: Record<string, T[]>, name: string, item: T): void {
  const list = lists[name] ?? [];
  list.splice(list.indexOf(item), 1);
  if (list.length === 0) Reflect.deleteProperty(lists, name);
}

/** Node's agents are functions, which older packages call without `new`, or on an object of their own. */
export function callable<Class extends typeof Agent>(Class: Class): Class {
  return new Proxy(Class, {
    apply: (_, self: unknown, [options]: [AgentOptions?]) =>
      self instanceof Class ? Object.assign(self, new Class(options)) : new Class(options),
  });
}
