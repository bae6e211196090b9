// Finds the text of a failed `assert(value)` in the program's file.

import { readFileSync } from "node:fs";

import { framesAbove } from "../util/call-sites";

const CALL = /[\w$.]*(?:assert|ok|strict)[\w$.]*\s*\(/gi;
const STRING_OR_BRACKET = /(["'`])(?:\\.|(?!\1).)*\1|[()]/g;

function lineAt(site: NodeJS.CallSite): string | undefined {
  const file = site.getFileName() ?? "";
  try {
    return readFileSync(file.startsWith("file:") ? new URL(file) : file, "utf8").split(/\r?\n/)[
      site.getLineNumber()! - 1
    ];
  } catch {
    // Code from `eval` has no file.
    return undefined;
  }
}

/** Up to the bracket that closes the call, or as in Node to the end of the line. */
function callAt(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACKET)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

export function failedCall(callee: (...args: never[]) => unknown): string | undefined {
  const [site] = framesAbove(callee, 1);
  const line = site && lineAt(site);
  if (!line) return undefined;
  const starts = Array.from(line.matchAll(CALL), ({ index }) => index);
  const start = starts.findLast((index) => index < site.getColumnNumber()!) ?? starts[0];
  return start === undefined ? undefined : callAt(line.slice(start));
}
