import { TOKEN } from "../http/syntax";

const PARAMETER = /;\s*([^;=]*)=(?:"((?:[^"\\]|\\.)*)"?[^;]*|([^;]*))/g;

export interface MediaType {
  /** Such as "text/html". */
  essence: string;
  parameters: Map<string, string>;
}

export function parseMediaType(text: string | null): MediaType | null {
  if (text === null) return null;
  const essence = (text.split(";", 1)[0] as string).trim().toLowerCase();
  const halves = essence.split("/");
  if (halves.length !== 2 || !halves.every((half) => TOKEN.test(half))) return null;
  return { essence, parameters: parseParameters(text) };
}

/** Those after the first semicolon. Of two with one name, the first counts. */
export function parseParameters(text: string): Map<string, string> {
  const parameters = new Map<string, string>();
  for (const [, name = "", quoted, plain] of text.matchAll(PARAMETER)) {
    const value = quoted?.replace(/\\(.)/g, "$1") ?? (plain?.trimEnd() || undefined);
    const key = name.toLowerCase();
    if (value !== undefined && TOKEN.test(key) && !parameters.has(key)) parameters.set(key, value);
  }
  return parameters;
}

export function formatMediaType({ essence, parameters }: MediaType): string {
  const quote = (value: string) => (TOKEN.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`);
  return essence + [...parameters].map(([name, value]) => `;${name}=${quote(value)}`).join("");
}
