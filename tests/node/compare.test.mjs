// Every probe and program must give in the host what it gives under Node. `PROBES=fs,path` runs those files alone.
//
// A file of either folder may have a `NAME.setup.mjs` in support/. Its default export starts what the file needs,
// and gives `{ env, config, timezone, close }`.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import test from "node:test";

import { Executa, PROJECT } from "./support/executa.mjs";

assert.match(process.version, /^v22\./, "Node 22 is the reference: run `make test-node`");

function filesOf(folder) {
  const names = readdirSync(join(PROJECT, folder)).filter((name) => name.endsWith(".js"));
  const files = names.map((name) => basename(name, ".js"));
  return files.filter((file) => process.env.PROBES?.split(",").includes(file) ?? true);
}

function startBoth(t, options) {
  const both = [Executa.native(options), Executa.hosted(options)];
  t.after(() => Promise.all(both.map((executa) => executa.close())));
  return both;
}

async function setUp(file) {
  const setup = new URL(`support/${file}.setup.mjs`, import.meta.url);
  return existsSync(setup) ? (await import(setup)).default() : {};
}

async function compare([native, hosted], tool, args) {
  const expected = await native.call(tool, args);
  assert.deepEqual(await hosted.call(tool, args), expected);
}

for (const file of filesOf("probes")) {
  test(file, async (t) => {
    const options = await setUp(file);
    const both = startBoth(t, options);
    t.after(() => options.close?.());
    for (const name of await both[0].call("list", { folder: "probes", file })) {
      await t.test(name, () => compare(both, "probe", { file, name }));
    }
  });
}

for (const file of filesOf("programs")) {
  test(file, async (t) => {
    const options = await setUp(file);
    t.after(() => options.close?.());
    const lister = Executa.native();
    t.after(() => lister.close());
    for (const name of await lister.call("list", { folder: "programs", file })) {
      await t.test(name, (t) => compare(startBoth(t, options), "program", { file, name }));
    }
  });
}
