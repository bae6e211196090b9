// What holds of an instance in the host, and has no counterpart under Node.

import assert from "node:assert/strict";
import test from "node:test";

import { Executa } from "./support/executa.mjs";

function start(t, options) {
  const host = Executa.hosted(options);
  t.after(() => host.close());
  return [host, (name, input = true) => host.probe("instance", name, input)];
}

test("memory does not grow with the work that is done", async (t) => {
  const [, probe] = start(t);
  const after = async (calls) => {
    for (let call = 0; call < calls; call++) await probe("litter", { rounds: 20 });
    return (await probe("facts")).rss;
  };
  const [early, late] = [await after(100), await after(500)];
  assert.ok(late <= early * 1.1, `${early} bytes became ${late}`);
});

test("large buffers in cycles are given back well within the limit", async (t) => {
  const [, probe] = start(t, { config: 'memory = "256MiB"' });
  for (let call = 0; call < 12; call++) assert.equal(await probe("litter", { bytes: 70 << 20 }), 1);
});

test("running out of memory ends the instance, and the next call gets a new one", async (t) => {
  const [host, probe] = start(t, { config: 'memory = "64MiB"' });
  const args = { file: "instance", name: "hoard", input: true };
  const { error } = await host.request("invoke", { tool: "probe", arguments: args });
  assert.equal(error.data.errorCode, "GUEST_MEMORY_LIMIT");
  assert.equal(await probe("litter", {}), 1);
});

test("nothing of the snapshot's moment shows", async (t) => {
  const began = Date.now();
  const [one, other] = await Promise.all([start(t), start(t)].map(([, probe]) => probe("facts")));
  assert.notEqual(one.random, other.random);
  assert.ok(began <= one.now && one.now <= Date.now());
});

test("a lone surrogate is written as a replacement character", async (t) => {
  const [host, probe] = start(t);
  await probe("write", ["a", 0xd800, "한", 0xdc00, "😀\n"]);
  await host.close();
  assert.match(host.log, /a\ufffd한\ufffd😀/);
});
