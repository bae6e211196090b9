import { normalizeArgs, Server as PlainServer, Socket } from "../net/sockets";
import { unavailable } from "../unavailable";

const HOST_DOES_TLS = "the host makes and verifies each TLS connection itself";
const DEFAULT_PORT = 443;

class TLSSocket extends Socket {
  readonly encrypted = true;
  readonly authorized = false;

  // Its arguments are a socket and options for TLS, which mean nothing to a stream.
  constructor() {
    super();
  }

  getPeerCertificate(): null {
    return null;
  }
}

class Server extends PlainServer {}

/** It can be made and passed on, as packages do while they load. No connection uses it. */
class SecureContext {
  readonly context = {};
}

function connect(...args: unknown[]): TLSSocket {
  const more = args.slice(1).find((each) => typeof each === "object");
  return new TLSSocket().connect({ port: DEFAULT_PORT, ...normalizeArgs(args)[0], ...more });
}

export default {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  DEFAULT_CIPHERS: "",
  DEFAULT_ECDH_CURVE: "auto",
  DEFAULT_MIN_VERSION: "TLSv1.2",
  DEFAULT_MAX_VERSION: "TLSv1.3",
  getCiphers: () => [],
  rootCertificates: Object.freeze([]),
  getCACertificates: () => [],
  ...unavailable(
    "tls",
    ["checkServerIdentity", "convertALPNProtocols", "createSecurePair", "setDefaultCACertificates"],
    HOST_DOES_TLS,
  ),
  createSecureContext: () => new SecureContext(),
  SecureContext,
  TLSSocket,
  Server,
  createServer: (...args: unknown[]) => new Server(...args),
  connect,
};
