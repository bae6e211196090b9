// Where crypto differs from Node's, or Node is no reference.

import assert from "node:assert/strict";
import test from "node:test";

import { Executa } from "./support/executa.mjs";

function start(t) {
  const hosted = Executa.hosted();
  t.after(() => hosted.close());
  return hosted;
}

test("instances of one snapshot share no random values", async (t) => {
  const values = await Promise.all([start(t), start(t)].map((hosted) => hosted.probe("sandbox/crypto", "random")));
  assert.equal(new Set(values.flat()).size, 6);
});

test("what only Node has fails with a code, and the log says what to use", async (t) => {
  const hosted = start(t);
  const errors = await hosted.probe("sandbox/crypto", "lacking");
  assert.deepEqual(
    errors.map(({ code }) => code),
    Array(7).fill("ENOTSUP"),
  );
  await hosted.close();
  assert.match(hosted.log, /the digest sm3; use one that crypto\.getHashes\(\) lists/);
});
