// Between paths and `file:` URLs.

import { Buffer } from "node:buffer";
import { resolve } from "node:path";

import { codedError, invalidArgType, validateString } from "../errors";
import { URL } from "./url";

type Options = { windows?: boolean };

/** Another library's URL counts, as in Node, but not what `url.parse` gives. */
export function isUrl(value: unknown): value is URL {
  const url = value as Partial<URL> & { auth?: unknown; path?: unknown };
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}

const badPath = (why: string, input: URL) =>
  codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path ${why}`, { input });

function toFileUrl(given: unknown): URL {
  const url = typeof given === "string" ? new URL(given) : given;
  if (!isUrl(url)) throw invalidArgType("path", ["string", "URL"], given);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  return url;
}

function encodedPath(url: URL): string {
  if (url.hostname === "") return url.pathname;
  throw codedError(
    TypeError,
    "ERR_INVALID_FILE_URL_HOST",
    `File URL host must be "localhost" or empty on ${process.platform}`,
  );
}

function windowsPath(url: URL): string {
  if (/%2f|%5c/i.test(url.pathname)) throw badPath("must not include encoded \\ or / characters", url);
  const path = decodeURIComponent(url.pathname).replaceAll("/", "\\");
  if (url.hostname !== "") return `\\\\${url.hostname}${path}`;
  if (!/^\\[a-z]:/i.test(path)) throw badPath("must be absolute", url);
  return path.slice(1);
}

export function fileURLToPath(given: unknown, options?: Options): string {
  const url = toFileUrl(given);
  if (options?.windows) return windowsPath(url);
  const path = encodedPath(url);
  if (/%2f/i.test(path)) throw badPath("must not include encoded / characters", url);
  return decodeURIComponent(path);
}

export function fileURLToPathBuffer(given: unknown): Buffer {
  return Buffer.from(encodedPath(toFileUrl(given)).replace(/%[\da-f]{2}/gi, unescape), "latin1");
}

export function pathToFileURL(path: unknown, options?: Options): URL {
  validateString(path, "path");
  const slashed = options?.windows ? path.replaceAll("\\", "/") : path;
  const isShare = options?.windows && slashed.startsWith("//");
  const absolute = isShare ? slashed.slice(2) : resolve(options?.windows ? `/${slashed}` : slashed);
  const ending = slashed.endsWith("/") && !absolute.endsWith("/") ? "/" : "";
  const encoded = encodeURI(absolute.toWellFormed()).replace(/[?#~]/g, (character) =>
    character === "~" ? "%7E" : encodeURIComponent(character),
  );
  return new URL(`file://${encoded}${ending}`);
}
