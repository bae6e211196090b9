import { validateBoolean, validateInt32 } from "../errors";
import { isIP, isIPv4, isIPv6 } from "../net/addresses";
import { BlockList, SocketAddress } from "../net/block-list";
import { normalizeArgs, Server, Socket } from "../net/sockets";

const MIN_ATTEMPT_MS = 10;

let selectsFamily = true;
let attemptMs = 250;

const connect = (...args: unknown[]) => new Socket().connect(...args);

export default {
  _normalizeArgs: normalizeArgs,
  BlockList,
  SocketAddress,
  connect,
  createConnection: connect,
  createServer: (...args: unknown[]) => new Server(...args),
  isIP,
  isIPv4,
  isIPv6,
  Server,
  Socket,
  Stream: Socket,
  getDefaultAutoSelectFamily: () => selectsFamily,
  setDefaultAutoSelectFamily(value: unknown): void {
    validateBoolean(value, "value");
    selectsFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => attemptMs,
  setDefaultAutoSelectFamilyAttemptTimeout(value: unknown): void {
    validateInt32(value, "value", 1);
    attemptMs = Math.max(value, MIN_ATTEMPT_MS);
  },
};
