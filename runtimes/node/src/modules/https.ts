import { GLOBAL_AGENT_OPTIONS, HttpsAgent, callable } from "../http/agent";
import { ClientRequest } from "../http/client-request";
import { splitArguments } from "../http/request-options";
import { Server, createServer } from "../http/server";

function request(...given: unknown[]): ClientRequest {
  const [options, callback] = splitArguments(given);
  return new ClientRequest({ ...options, _defaultAgent: https.globalAgent }, callback);
}

const https = {
  Agent: callable(HttpsAgent),
  globalAgent: new HttpsAgent(GLOBAL_AGENT_OPTIONS),
  Server,
  createServer,
  get: (...given: unknown[]) => request(...given).end(),
  request,
};

export default https;
