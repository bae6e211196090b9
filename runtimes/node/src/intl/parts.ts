// Formatted text as typed parts, and digits in other scripts.

import { tagTable } from "./data";

export interface Part {
  type: string;
  value: string;
  /** In a range: which end it belongs to. */
  source?: string;
  unit?: string;
}

export function textOf(parts: Part[]): string {
  let text = "";
  for (const part of parts) text += part.value;
  return text;
}

export function literal(value: string): Part[] {
  return value ? [{ type: "literal", value }] : [];
}

export function joinLiterals(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (part.type === "literal" && last?.type === "literal" && last.source === part.source) last.value += part.value;
    else joined.push({ ...part });
  }
  return joined;
}

const unchanged = (text: string) => text;

/** A function that rewrites 0 to 9 in this numbering system. */
export function digitsOf(system: string): (text: string) => string {
  if (system === "latn") return unchanged;
  const digits = [...tagTable().digits[system]];
  return (text) => text.replace(/\d/g, (digit) => digits[Number(digit)]);
}
