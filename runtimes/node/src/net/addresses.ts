// IP addresses as text and as numbers.

const BYTE = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const V4 = new RegExp(`^(?:${BYTE}\\.){3}${BYTE}$`);
const GROUP = /^[\da-f]{1,4}$/i;
const ZONE = /%[\da-z.:-]+$/i;
const GROUPS = 8;

/** The four bytes of an IPv4 address, or the eight groups of an IPv6 one. */
export type Parts = number[];

export function parseV4(text: string): Parts | undefined {
  return V4.test(text) ? text.split(".").map(Number) : undefined;
}

export function parseV6(text: string): Parts | undefined {
  const inGroups = text.replace(ZONE, "").replace(/[^:]*\.[^:]*$/, (tail) => {
    const [a, b, c, d] = parseV4(tail) ?? [];
    return a === undefined ? tail : `${(a * 256 + b!).toString(16)}:${(c! * 256 + d!).toString(16)}`;
  });
  const [before = [], after, extra] = inGroups.split("::").map((half) => (half ? half.split(":") : []));
  const left = GROUPS - before.length - (after?.length ?? 0);
  if (extra || (after ? left < 1 : left !== 0)) return undefined;
  const groups = [...before, ...Array<string>(left).fill("0"), ...(after ?? [])];
  return groups.every((group) => GROUP.test(group)) ? groups.map((group) => parseInt(group, 16)) : undefined;
}

/** The shortest spelling, as `inet_ntop` gives it. */
export function format(parts: Parts): string {
  if (parts.length < GROUPS) return parts.join(".");
  const full = parts.map((group) => group.toString(16)).join(":");
  const runs = full.match(/(?:^|:)0(?::0)+(?::|$)/g) ?? [];
  const zeros = (run: string) => run.replaceAll(":", "").length;
  const longest = runs.reduce((best, run) => (zeros(run) > zeros(best) ? run : best), "");
  const short = longest ? full.replace(longest, "::") : full;
  const endsInV4 = /^::(ffff:)?[^:]+:[^:]+$/.exec(short);
  if (!endsInV4) return short;
  return `::${endsInV4[1] ?? ""}${format(parts.slice(-2).flatMap((group) => [group >> 8, group & 0xff]))}`;
}

export function isIPv4(input: unknown): boolean {
  return V4.test(String(input));
}

export function isIPv6(input: unknown): boolean {
  return parseV6(String(input)) !== undefined;
}

export function isIP(input: unknown): 0 | 4 | 6 {
  return isIPv4(input) ? 4 : isIPv6(input) ? 6 : 0;
}
