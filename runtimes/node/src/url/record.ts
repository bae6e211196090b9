// Parses and writes URLs. whatwg-url does the standard's whole algorithm, a character at a time and after
// loading its Unicode tables, so the usual URLs take a shorter way.

export interface UrlRecord {
  scheme: string;
  username: string;
  password: string;
  host: string | null;
  port: number | null;
  /** A string where it is opaque, as in `mailto:`. */
  path: string[] | string;
  query: string | null;
  fragment: string | null;
}

const DEFAULT_PORTS: Record<string, number | undefined> = { http: 80, https: 443, ws: 80, wss: 443, ftp: 21 };
const LAST_PORT = 65535;

const OCTET = /(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)/.source;
const HOST = `(?:[a-z\\d-]+\\.)*[a-z][a-z\\d-]*|(?:${OCTET}\\.){3}${OCTET}`;
const ORIGIN = `(https?|wss?)://(${HOST})(?::(\\d{1,5}))?|file://`;
const USUAL_FORM = new RegExp(`^(?:${ORIGIN})(/[^?#\\\\|]*)?(?:\\?([^#]*))?(?:#(.*))?$`);
/** What the standard takes out before it parses. */
const STRIPPED = /[\t\n\r]|[\0- ]$/;
const ESCAPED_IN_PATH = /[^!$-;=@-_a-z|~]+/g;
const ESCAPED_IN_QUERY = /[^!$-&(-;=?-~]+/g;
const ESCAPED_IN_FRAGMENT = /[^!#-;=?-_a-~]+/g;
const DOT_SEGMENT = /\/(?:\.|%2e){1,2}(?:\/|$)/i;
const FROM_ROOT = /^\/(?![/\\])/;
const FROM_FOLDER = /^(?:\.\/)?(\w[^:]*)$/;

export const machine = () =>
  require("whatwg-url/lib/url-state-machine.js") as typeof import("whatwg-url/lib/url-state-machine.js");

function escape(text: string, runs: RegExp): string {
  return text.replace(runs, (run) => encodeURIComponent(run).replaceAll("'", "%27"));
}

function cutUp(input: string): UrlRecord | undefined {
  const match = USUAL_FORM.exec(input);
  if (!match || STRIPPED.test(input)) return undefined;
  const [, scheme = "file", host = "", digits, path = "/", query, fragment] = match;
  const port = digits === undefined || Number(digits) === DEFAULT_PORTS[scheme] ? null : Number(digits);
  if (host.includes("xn--") || DOT_SEGMENT.test(path) || (port ?? 0) > LAST_PORT) return undefined;
  return {
    scheme,
    username: "",
    password: "",
    host,
    port,
    path: escape(path, ESCAPED_IN_PATH).slice(1).split("/"),
    query: query === undefined ? null : escape(query, ESCAPED_IN_QUERY),
    fragment: fragment === undefined ? null : escape(fragment, ESCAPED_IN_FRAGMENT),
  };
}

function cutUpRelative(input: string, base: UrlRecord): UrlRecord | undefined {
  if (typeof base.path === "string" || base.username || base.password) return undefined;
  // A file URL keeps its drive letter.
  if (base.scheme === "file" && base.path[0]?.endsWith(":")) return undefined;
  const root = `${base.scheme}://${hostOf(base)}`;
  if (FROM_ROOT.test(input)) return cutUp(root + input);
  const name = FROM_FOLDER.exec(input)?.[1];
  return name ? cutUp([root, ...base.path.slice(0, -1), name].join("/")) : undefined;
}

/** The package keeps an address as numbers. */
function withHostAsText(record: UrlRecord): UrlRecord {
  if (record.host !== null) record.host = machine().serializeHost(record.host);
  return record;
}

export function parse(input: string, base?: UrlRecord): UrlRecord | null {
  const quick = cutUp(input) ?? (base && cutUpRelative(input, base));
  if (quick) return quick;
  if (!base && !input.includes(":")) return null;
  const record = machine().basicURLParse(input, { baseURL: base });
  return record && withHostAsText(record);
}

/** Parses `input` into one part of the URL, as a setter does. */
export function parsePart(url: UrlRecord, input: string, stateOverride: string): void {
  machine().basicURLParse(input, { url, stateOverride });
  withHostAsText(url);
}

export const hostOf = ({ host, port }: UrlRecord) => (port === null ? (host ?? "") : `${host}:${port}`);
export const pathOf = ({ path }: UrlRecord) =>
  typeof path === "string" ? path : path.length > 0 ? `/${path.join("/")}` : "";

export function serialize(url: UrlRecord): string {
  const { username, password, query, fragment } = url;
  const path = pathOf(url);
  const user = username || password ? `${username}${password && `:${password}`}@` : "";
  // Without a host, a path that starts with two slashes would be read as one.
  const authority = url.host !== null ? `//${user}${hostOf(url)}` : path.startsWith("//") ? "/." : "";
  return `${url.scheme}:${authority}${path}${query === null ? "" : `?${query}`}${fragment === null ? "" : `#${fragment}`}`;
}

export function originOf(url: UrlRecord): string {
  if (Object.hasOwn(DEFAULT_PORTS, url.scheme)) return `${url.scheme}://${hostOf(url)}`;
  const inner = url.scheme === "blob" ? parse(pathOf(url)) : null;
  return inner && /^https?$/.test(inner.scheme) ? originOf(inner) : "null";
}
