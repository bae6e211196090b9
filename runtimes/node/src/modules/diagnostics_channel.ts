import {
  Channel,
  channel,
  hasSubscribers,
  subscribe,
  tracingChannel,
  unsubscribe,
} from "@bytecodealliance/jco-std/wasi/0.2.x/node/24.x.x/diagnostics-channel";

export default { channel, hasSubscribers, subscribe, tracingChannel, unsubscribe, Channel };
