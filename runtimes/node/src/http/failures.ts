// The host's error codes, as the errors that Node's sockets would give.

import type { ErrorCode } from "../native/http";
import { refuse } from "../refusals";
import { type Origin, formatOrigin } from "./origin";

/** The cases of `error-code` in wit/http.wit that the host gives. */
const enum Kind {
  DnsError = 1,
  ConnectionRefused = 6,
  ConnectionTerminated = 7,
  TlsProtocolError = 12,
  TlsCertificateError = 13,
  RequestDenied = 15,
  ResponseBodySize = 28,
  ResponseTimeout = 33,
}

const ERRNO = { ENOTFOUND: -3008, ECONNREFUSED: -111, ETIMEDOUT: -110, ECONNRESET: -104, EPROTO: -71 };
/** In the host's text when the server hung up, before its response or within it. */
const HANG_UP = /closed before message completed|end of file|unexpected EOF|close_notify|channel closed/;
const UNPARSABLE = /invalid HTTP|invalid content-length|invalid chunk|head is too large/i;
/** How the host's text begins when the user's proxy, or its setting, is at fault. */
const ABOUT_THE_PROXY = /^(the proxy|HTTPS?_PROXY) /;
const TOO_LARGE = "the body is larger than the sandbox's limit of 1 GiB";
const INVOKE_ENDED = "the invoke that made the request has ended";

const refusals = new WeakSet<object>();

/** Why an exchange ended early. `fetch` and `http` each have their own error for a hang-up. */
export class Failure {
  constructor(
    readonly error: unknown,
    readonly isHangUp = false,
  ) {}
}

/** Whether the sandbox or the user's proxy, not the server, is behind the error. Its message then has the fix. */
export const isRefusal = (error: unknown): error is Error => refusals.has(error as object);

export function refuseRequest(what: string, remedy?: string): Error {
  const error = refuse(what, remedy);
  refusals.add(error);
  return error;
}

export const refuseProxy = (how: string): Error =>
  refuseRequest(
    `a request through a proxy (${how})`,
    "request the server's own URL, and add its origin to `http` in executa-wasm.toml",
  );

export const refuseUpgrade = (): Error =>
  refuseRequest("upgrading an HTTP connection, as WebSocket does", "use plain requests or server-sent events");

export function failureOfCode({ kind, text = `error ${kind} of wasi:http` }: ErrorCode, origin: Origin): Failure {
  const { host, port } = origin;
  switch (kind as Kind) {
    case Kind.RequestDenied:
      return new Failure(denial(formatOrigin(origin)));
    case Kind.DnsError:
      return systemFailure("getaddrinfo", "ENOTFOUND", ` ${host}`, { hostname: host });
    case Kind.ConnectionRefused:
      return systemFailure("connect", "ECONNREFUSED", ` ${host}:${port}`, { address: host, port });
    case Kind.TlsCertificateError:
      return aborted(
        "unable to verify the certificate. The sandbox's host always checks it against the system's roots, " +
          "or those in its own SSL_CERT_FILE, whatever the program asks",
        origin,
        "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
      );
    case Kind.TlsProtocolError:
      return systemFailure("write", "EPROTO", ` TLS with ${formatOrigin(origin)} failed`);
    case Kind.ResponseTimeout:
      return systemFailure("read", "ETIMEDOUT");
    case Kind.ResponseBodySize:
      return aborted(TOO_LARGE, origin);
    case Kind.ConnectionTerminated:
      return aborted(INVOKE_ENDED, origin);
    default:
      return ABOUT_THE_PROXY.test(text) ? proxyFailure(text, origin) : failureOfText(text, origin);
  }
}

/** A body's stream carries no code, only its description. */
export function failureOfText(text: string, origin: Origin): Failure {
  if (/body size|body is larger/i.test(text)) return aborted(TOO_LARGE, origin);
  if (/terminated/i.test(text)) return aborted(INVOKE_ENDED, origin);
  if (HANG_UP.test(text)) return new Failure(null, true);
  if (/reset|broken pipe|forcibly closed/i.test(text)) return systemFailure("read", "ECONNRESET");
  return aborted(text, origin, UNPARSABLE.test(text) ? "HPE_INVALID_CONSTANT" : "ECONNRESET");
}

export function aborted(why: string, origin: Origin, code = "ECONNABORTED"): Failure {
  return new Failure(Object.assign(new Error(`${formatOrigin(origin)}: ${why}`), { code }));
}

function systemFailure(syscall: string, code: keyof typeof ERRNO, detail = "", properties = {}): Failure {
  const error = new Error(`${syscall} ${code}${detail}`);
  return new Failure(Object.assign(error, { errno: ERRNO[code], code, syscall }, properties));
}

function proxyFailure(text: string, { host, port }: Origin): Failure {
  const failure = systemFailure("connect", "ECONNREFUSED", ` ${host}:${port}: ${text}`, { address: host, port });
  refusals.add(failure.error as Error);
  return failure;
}

/** The host has logged it already. */
function denial(origin: string): Error {
  const message =
    `the sandbox refused a request to ${origin}; to allow it, add this to the module in executa-wasm.toml: ` +
    `http = ["${origin}"] (if it is there already, the log has the reason)`;
  const error = Object.assign(new Error(message), { code: "ERR_ACCESS_DENIED" });
  refusals.add(error);
  return error;
}
