import punycode from "punycode/punycode.js";
import unenv from "unenv/node/url";

import { invalidArgType, validateObject, validateString } from "../errors";
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from "../url/files";
import { parse as parseRecord, serialize } from "../url/record";
import { URLSearchParams } from "../url/search-params";
import { URL } from "../url/url";
import { requireArguments } from "../web/interfaces";

const legacy = unenv as typeof import("node:url") & { Url: new () => object; resolveObject: unknown };

interface FormatOptions {
  auth?: boolean;
  fragment?: boolean;
  search?: boolean;
  unicode?: boolean;
}

function domainToASCII(domain: unknown): string {
  requireArguments(arguments.length, "domain");
  return /[@:]/.test(`${domain}`.replace(/^\[.*\]$/, "")) ? "" : (parseRecord(`ws://${domain}`)?.host ?? "");
}

function format(url: unknown, options?: FormatOptions): string {
  if (typeof url !== "string" && (typeof url !== "object" || url === null))
    throw invalidArgType("urlObject", ["Object", "string"], url);
  if (!(url instanceof URL)) return legacy.format(url as string);
  if (options) validateObject(options, "options");
  const record = parseRecord(url.href)!;
  if (!(options?.auth ?? true)) record.username = record.password = "";
  if (!(options?.search ?? true)) record.query = null;
  if (!(options?.fragment ?? true)) record.fragment = null;
  if (options?.unicode && record.host) record.host = punycode.toUnicode(record.host);
  return serialize(record);
}

function urlToHttpOptions(url: URL): object {
  validateObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return Object.assign(
    Object.create(null),
    {
      ...url,
      protocol,
      hostname: hostname?.replace(/^\[(.*)\]$/, "$1"),
      hash,
      search,
      pathname,
      path: `${pathname || ""}${search || ""}`,
      href,
    },
    port !== "" && { port: Number(port) },
    (username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` },
  );
}

export default {
  Url: legacy.Url,
  parse(url: unknown, parsesQuery?: boolean, slashesDenoteHost?: boolean) {
    if (url instanceof legacy.Url) return url;
    validateString(url, "url");
    return legacy.parse(url, parsesQuery as boolean, slashesDenoteHost);
  },
  resolve: legacy.resolve,
  resolveObject: legacy.resolveObject,
  format,
  URL,
  URLSearchParams,
  domainToASCII,
  domainToUnicode: (...args: [unknown]) => punycode.toUnicode(domainToASCII(...args)),
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
