// The host speaks HTTP/1.1. Clients that can do both load this module, and use it only when asked to.

import * as constants from "unenv/node/internal/http2/constants";

import { IncomingMessage } from "../http/incoming-message";
import { ServerResponse, createServer } from "../http/server";
import { refuse } from "../refusals";

function refuseHttp2(): never {
  throw refuse("HTTP/2", "use fetch, http or https");
}

export default {
  connect: refuseHttp2,
  constants: { ...constants },
  createServer,
  createSecureServer: createServer,
  getDefaultSettings: refuseHttp2,
  getPackedSettings: refuseHttp2,
  getUnpackedSettings: refuseHttp2,
  performServerHandshake: refuseHttp2,
  sensitiveHeaders: Symbol("sensitiveHeaders"),
  Http2ServerRequest: class Http2ServerRequest extends IncomingMessage {},
  Http2ServerResponse: class Http2ServerResponse extends ServerResponse {},
};
