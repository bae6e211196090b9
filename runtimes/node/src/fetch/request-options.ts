// The plain options of a `Request`: their defaults and their checks.

import { TOKEN } from "../http/syntax";
import { parseUrl, toByteString } from "./webidl";

export const DEFAULT_OPTIONS = {
  method: "GET",
  destination: "",
  referrer: "about:client",
  referrerPolicy: "",
  mode: "cors",
  credentials: "same-origin",
  cache: "default",
  redirect: "follow",
  integrity: "",
  keepalive: false,
  isReloadNavigation: false,
  isHistoryNavigation: false,
  duplex: "half",
};

export type RequestOptions = typeof DEFAULT_OPTIONS;

const CHOICES = Object.entries({
  referrerPolicy: [
    ...["", "no-referrer", "no-referrer-when-downgrade", "same-origin", "origin", "strict-origin"],
    ...["origin-when-cross-origin", "strict-origin-when-cross-origin", "unsafe-url"],
  ],
  mode: ["navigate", "same-origin", "no-cors", "cors"],
  credentials: ["omit", "same-origin", "include"],
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  redirect: ["follow", "manual", "error"],
  duplex: ["half"],
}) as ["referrerPolicy" | "mode" | "credentials" | "cache" | "redirect" | "duplex", string[]][];

const UPPER_CASED_METHODS = ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"];
const FORBIDDEN_METHODS = ["CONNECT", "TRACE", "TRACK"];
const NO_CORS_METHODS = ["GET", "HEAD", "POST"];

export function mergeOptions(
  base: RequestOptions,
  init: Partial<Record<keyof RequestOptions, unknown>>,
): RequestOptions {
  const options = { ...base };
  for (const [name, choices] of CHOICES) {
    if (init[name] === undefined) continue;
    options[name] = `${init[name] as string}`;
    if (choices.includes(options[name])) continue;
    throw new TypeError(
      `Request constructor: ${options[name]} is not an accepted type. Expected one of ${choices.join(", ")}.`,
    );
  }
  if (init.method !== undefined) options.method = checkMethod(toByteString(init.method));
  if (init.referrer !== undefined) options.referrer = checkReferrer(`${init.referrer as string}`);
  if (init.integrity !== undefined) options.integrity = `${init.integrity as string}`;
  if (init.keepalive !== undefined) options.keepalive = Boolean(init.keepalive);

  if (options.mode === "navigate") throw new TypeError("Request constructor: invalid request mode navigate.");
  if (options.cache === "only-if-cached" && options.mode !== "same-origin") {
    throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
  }
  if (options.mode === "no-cors" && !NO_CORS_METHODS.includes(options.method)) {
    throw new TypeError(`'${options.method} is unsupported in no-cors mode.`);
  }
  return options;
}

function checkMethod(method: string): string {
  if (!TOKEN.test(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  const upper = method.toUpperCase();
  if (FORBIDDEN_METHODS.includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return UPPER_CASED_METHODS.includes(upper) ? upper : method;
}

function checkReferrer(referrer: string): string {
  return referrer && parseUrl(referrer, `Referrer "${referrer}" is not a valid URL.`).href;
}
