// A program run under Node.js, on input that the conformance suite's host would never pass on.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { execPath } from "node:process";
import test from "node:test";

const PROGRAM = `
  import { serve, tool, ToolError } from "executa";
  const run = tool({
    name: "run",
    description: "Evaluates.",
    parameters: [
      { name: "code", type: "string", description: "What." },
      { name: "seen", type: "array", items: "integer", description: "A list.", default: [] },
    ],
    run: ({ code, seen }, context) => eval(code),
  });
  const capabilities = ["llm.sample", "aps.kv"];
  serve({ name: "test", version: "1.0.0", description: "Tests.", capabilities, tools: [run] });
`;

function serve(...lines) {
  const input = lines
    .map((line) => (typeof line === "string" ? line : JSON.stringify(line)))
    .join("\n");
  const options = { input, cwd: new URL("..", import.meta.url), encoding: "utf8", stdio: "pipe" };
  const output = execFileSync(execPath, ["--input-type=module", "--eval", PROGRAM], options);
  return output
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const invoke = (code, more) => ({
  id: 1,
  method: "invoke",
  params: { tool: "run", arguments: { code, ...more } },
});

test("bad lines cost only themselves", () => {
  const stray = { id: 9, result: 1 };
  const replies = serve("{", "", "[]", { id: 1, method: "x" }, { method: "x" }, stray, {
    id: "h",
    method: "health",
  });
  assert.deepEqual(replies.pop(), { jsonrpc: "2.0", id: "h", result: { status: "ready" } });
  assert.deepEqual(
    replies.map(({ error }) => error.code),
    [-32700, -32600, -32601],
  );
});

test("the handshake names the declared capabilities", () => {
  const [{ result }] = serve({ id: 0, method: "initialize" });
  assert.deepEqual(result.capabilities, { sampling: {}, storage: { kv: true } });
  assert.deepEqual(result.client_capabilities, result.capabilities);
});

test("logs, dates and defaults give the same results each time", () => {
  const calls = ["console.log('noise')", "new Date(0)", "seen.push(1)", "seen.push(1)"];
  const data = serve(...calls.map((code) => invoke(code))).map(({ result }) => result.data);
  assert.deepEqual(data, [{}, { value: "1970-01-01T00:00:00.000Z" }, { value: 1 }, { value: 1 }]);
});

test("a fault fails one call", () => {
  const faults = [
    "1n",
    "new Map([['a', 1]])",
    "context.storage.set('k', new Set([1]))",
    "throw Object.create(null)",
    "throw null",
    "throw new ToolError('', { a: 1n })",
  ];
  const replies = serve(...faults.map((code) => invoke(code)));
  assert.deepEqual(
    replies.map(({ error }) => error.code),
    faults.map(() => -32603),
  );
});

test("content that is neither text nor bytes is refused before anything is stored", () => {
  const calls = ["{ a: 1 }", "new Blob(['a'])", "3", "undefined"].flatMap((content) => [
    `context.files.write('a', ${content})`,
    `context.upload('a', ${content}, 'text/plain')`,
  ]);
  const replies = serve(...calls.map((code) => invoke(code)));
  assert.equal(replies.length, calls.length);
  for (const { error } of replies) assert.match(error.message, /a string or a Uint8Array/);
});

test("an integer that parsing has rounded is refused", () => {
  const [{ error }] = serve(invoke("1", { seen: [2 ** 53] }));
  assert.match(error.message, /`seen\[0\]`.*within/);
});

test("calls overlap, and the end of input fails a reverse call", () => {
  const [asked, served, failed] = serve(invoke("context.call('a/b')"), invoke("1"), "");
  assert.equal(asked.method, "a/b");
  assert.equal(served.result.success, true);
  assert.deepEqual(failed.result.details, { code: -32603 });
});

test("a context's services can be kept, copied and replaced like any member", () => {
  const checks = [
    "context.storage === context.storage",
    "({ ...context }).files === context.files",
    "Object.create(context).web === context.web",
    "typeof Object.freeze(context).images.edit === 'function'",
    "(context.agent = null, context.agent === null)",
  ];
  const data = serve(...checks.map((code) => invoke(code))).map(({ result }) => result.data.value);
  assert.deepEqual(
    data,
    checks.map(() => true),
  );
});

test("null stands for a missing argument, and an inherited name is no parameter", () => {
  const [{ result }] = serve(invoke("seen", { seen: null, other: null }));
  assert.deepEqual(result.data, { value: [] });
  const [{ error }] = serve(invoke("1", { toString: 1 }));
  assert.match(error.message, /`toString`.*takes code, seen/);
});
