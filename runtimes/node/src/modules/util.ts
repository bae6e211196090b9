import { validateAbortSignal, validateObject, validateString } from "../errors";
import { stripTerminalCodes } from "../inspect/width";
import { getCallSites } from "../util/call-sites";
import { isDeepEqual } from "../util/deep-equal";
import { deprecated } from "../util/deprecated";
import { format, formatList } from "../util/format";
import { callbackify, deprecate, inherits, promisify } from "../util/functions";
import { inspect, type InspectOptions } from "../util/inspect";
import { debuglog, styleText } from "../util/logging";
import { getSystemErrorMap, getSystemErrorMessage, getSystemErrorName } from "../util/system-errors";
import { toUsvString } from "../web/interfaces";
import { TextDecoder, TextEncoder } from "../web/text";
import events from "./events";
import types from "./util/types";

const parsers = () => require("../util/parsers") as typeof import("../util/parsers");

export default {
  ...deprecated,
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions(options: InspectOptions, ...args: unknown[]) {
    validateObject(options, "inspectOptions");
    return formatList(options, args);
  },
  styleText,
  getCallSites,
  getSystemErrorMap,
  getSystemErrorMessage,
  getSystemErrorName,
  inherits,
  inspect,
  isDeepStrictEqual: (left: unknown, right: unknown) => isDeepEqual(left, right, "strict"),
  promisify,
  stripVTControlCharacters(text: unknown) {
    validateString(text, "str");
    return stripTerminalCodes(text);
  },
  toUSVString: toUsvString,
  // There is no other thread to transfer them to.
  transferableAbortSignal: (signal: AbortSignal) => signal,
  transferableAbortController: () => new AbortController(),
  async aborted(signal: AbortSignal) {
    validateAbortSignal(signal ?? null, "signal");
    if (!signal.aborted) await events.once(signal, "abort");
  },
  types,
  TextDecoder,
  TextEncoder,
  parseEnv: (content: string) => parsers().parseEnv(content),
  parseArgs: (config?: object) => parsers().parseArgs(config),
  diff: (actual: string | string[], expected: string | string[]) => parsers().diff(actual, expected),
  get MIMEType() {
    return parsers().MIMEType;
  },
  get MIMEParams() {
    return parsers().MIMEParams;
  },
};
