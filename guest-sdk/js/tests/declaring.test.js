// Which declarations are refused, and how.

import assert from "node:assert/strict";
import test from "node:test";

import { serve, tool } from "executa";

const valid = { name: "t", description: "Tests.", run() {} };
const taking = (fields) => ({
  ...valid,
  parameters: [{ name: "p", description: "Any.", ...fields }],
});
const [parameter] = taking({ type: "string" }).parameters;

for (const [declared, advice] of [
  [taking({ type: "int" }), /tool `t`: parameter `p`: Anna has no type `int`/],
  [taking({ type: ["string", "null"] }), /no type/],
  [taking({ type: "array" }), /`items` must be one of/],
  [taking({ type: "string", items: "string" }), /only an array/],
  [taking({ type: "object", properties: {} }), /`properties` is not one of/],
  [taking({ type: "integer", default: 1.5 }), /`default`: must be of type integer/],
  [taking({ type: "string", default: "a", required: true }), /both/],
  [taking({ type: "string", enum: ["a"], default: "b" }), /`default`: must be one of/],
  [taking({ type: "string", enum: [1] }), /`enum\[0\]`/],
  [taking({ type: "string", description: "" }), /needs a `description`/],
  [{ ...valid, parameters: [parameter, parameter] }, /`p` is declared twice/],
  [{ ...valid, parameters: { type: "object" } }, /not a JSON Schema/],
  [{ ...valid, inputSchema: {} }, /`inputSchema` is not one of/],
  [{ ...valid, timeout: 0.5 }, /whole seconds/],
  [{ ...valid, run: undefined }, /`run` must be a function/],
]) {
  test(`a tool is refused: ${advice.source}`, () => {
    assert.throws(() => tool(declared), { name: "TypeError", message: advice });
  });
}

test("an Executa is refused before it serves", () => {
  const identity = { name: "e", version: "1.0.0", description: "Tests." };
  assert.throws(() => serve({ ...identity, tools: [] }), /at least one tool/);
  assert.throws(() => serve({ ...identity, tools: [valid, valid] }), /`t` is declared twice/);
});
