// Exact comparisons and patches, which a model only guesses at, from the npm package `diff`.

import { applyPatch, FILE_HEADERS_ONLY, formatPatch, parsePatch, structuredPatch } from "diff";
import { ArgumentError, serve, tool, ToolError } from "executa";

/** Two long texts with little in common take quadratic time. */
const GIVE_UP_MS = 20_000;
/** Anna drops a display block that is longer. */
const MAX_BLOCK_CHARACTERS = 4000;

const compare = tool({
  name: "compare",
  description: "Compares two texts line by line, and returns a unified diff.",
  parameters: [
    { name: "before", type: "string", description: "The old text." },
    { name: "after", type: "string", description: "The new text." },
    { name: "context", type: "integer", description: "Lines to show around a change.", default: 3 },
  ],
  run({ before, after, context }, { display }) {
    if (context < 0) throw new ArgumentError("context", "must not be negative");
    const options = { context, timeout: GIVE_UP_MS };
    const changes = structuredPatch(
      "before",
      "after",
      before,
      after,
      undefined,
      undefined,
      options,
    );
    if (!changes) throw new ToolError("the texts differ too much to compare; send smaller parts");

    const lines = changes.hunks.flatMap((hunk) => hunk.lines);
    const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
    const patch = lines.length > 0 ? formatPatch(changes, FILE_HEADERS_ONLY) : "";
    const block = codeBlock(patch);
    if (patch && block.length <= MAX_BLOCK_CHARACTERS) display(block);
    return { patch, added: count("+"), removed: count("-") };
  },
});

const apply = tool({
  name: "apply",
  description: "Applies a unified diff to a text.",
  parameters: [
    { name: "text", type: "string", description: "The text to change." },
    { name: "patch", type: "string", description: "A unified diff of one file." },
  ],
  run({ text, patch }) {
    const patched = applyPatch(text, parseOne(patch));
    if (patched === false) throw new ToolError("the patch does not fit this text");
    return { text: patched };
  },
});

function parseOne(patch: string) {
  let files;
  try {
    files = parsePatch(patch);
  } catch (error) {
    throw new ArgumentError("patch", `is not a unified diff: ${error}`);
  }
  if (files.length !== 1 || files[0].hunks.length === 0) {
    throw new ArgumentError("patch", "must hold changes to exactly one file");
  }
  return files[0];
}

/** The fence outruns any backticks in the patch, so that the user's text stays text. */
function codeBlock(patch: string): string {
  let fence = "```";
  while (fence.length < MAX_BLOCK_CHARACTERS && patch.includes(fence)) fence += "`";
  return `${fence}diff\n${patch}${fence}`;
}

await serve({
  name: "text-diff",
  version: "0.1.0",
  description: "Compares and patches text.",
  tools: [compare, apply],
});
