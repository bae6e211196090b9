import { METHODS, maxHeaderSize } from "unenv/node/internal/http/constants";

import { Agent, callable } from "../http/agent";
import { ClientRequest, defaults } from "../http/client-request";
import { IncomingMessage } from "../http/incoming-message";
import { validateHeaderName, validateHeaderValue } from "../http/outgoing-headers";
import { OutgoingMessage } from "../http/outgoing-message";
import { Server, ServerResponse, createServer } from "../http/server";
import { STATUS_CODES } from "../http/status";

export default {
  // The package's list is that of an earlier Node.
  METHODS: [...(METHODS as string[]).filter((method) => method !== "PRI"), "QUERY"].sort(),
  STATUS_CODES,
  Agent: callable(Agent),
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer,
  validateHeaderName,
  validateHeaderValue,
  get: (...given: unknown[]) => new ClientRequest(...given).end(),
  request: (...given: unknown[]) => new ClientRequest(...given),
  setMaxIdleHTTPParsers() {},
  maxHeaderSize,
  get globalAgent() {
    return defaults.agent;
  },
  set globalAgent(agent) {
    defaults.agent = agent;
  },
};
