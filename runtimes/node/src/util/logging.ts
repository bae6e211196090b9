// The parts of `util` for logs and terminals.

import { validateBoolean, validateOneOf, validateString } from "../errors";
import { colors } from "../inspect/options";
import { format } from "./format";

const RESET_INTENSITY = 22;

/** NODE_DEBUG is a list of names, in which `*` stands for anything. */
function isDebugged(section: string): boolean {
  const patterns = (process.env.NODE_DEBUG ?? "")
    .split(",")
    .map((name) => name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
  return new RegExp(`^(?:${patterns.join("|")})$`, "i").test(section);
}

export function debuglog(section: string, onFirstUse?: (log: unknown) => void): (...args: unknown[]) => void {
  let isEnabled: boolean | undefined;
  const enabled = () => (isEnabled ??= isDebugged(section));
  function log(...args: unknown[]): void {
    const notify = onFirstUse;
    onFirstUse = undefined;
    if (typeof notify === "function") notify(log);
    if (enabled()) process.stderr.write(`${section.toUpperCase()} ${process.pid}: ${format(...args)}\n`);
  }
  return Object.defineProperty(log, "enabled", { get: enabled, enumerable: true, configurable: true });
}

function showsColors(stream: { isTTY?: boolean }): boolean {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  return FORCE_COLOR === undefined
    ? Boolean(stream.isTTY) && !NO_COLOR
    : ["", "1", "2", "3", "true"].includes(FORCE_COLOR);
}

export function styleText(
  formats: string | string[],
  text: unknown,
  { validateStream = true, stream = process.stdout } = {},
): string {
  validateString(text, "text");
  validateBoolean(validateStream, "options.validateStream");
  const names = [formats].flat().filter((name) => name !== "none");
  for (const name of names) if (!colors[name]) validateOneOf(name, "format", Object.keys(colors));
  if (validateStream && !showsColors(stream)) return text;
  return names.reduceRight((inner, name) => {
    const [on, off] = colors[name]!;
    // Styled text within this one must not turn the style off.
    const resumed = inner.replace(
      new RegExp(`\x1b\\[${off}m(?!$)`, "g"),
      `${off === RESET_INTENSITY ? "$&" : ""}\x1b[${on}m`,
    );
    return `\x1b[${on}m${resumed}\x1b[${off}m`;
  }, text);
}
