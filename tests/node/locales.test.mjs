// Which locale data a module gets, and what happens where it has none.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { localeNeeds, localesKey } from "../../runtimes/node/tools/locales.js";
import { Project, installed } from "./support/projects.mjs";

const serving = (body) => `
  const attempt = (action) => { try { return action(); } catch ({ code, message }) { return { code, message }; } };
  require("./serve.cjs")(() => ${body});`;

const sizeOf = ({ folder }) =>
  statSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".wasm")),
    ),
  ).size;

test("a program that uses no locale data gets none, and still has local time", (t) => {
  const body = `[require("fs").existsSync("/.locales"), new Date(0).toTimeString(), attempt(() => (1)["toLocale" + "String"]())]`;
  const project = new Project(t, "main.cjs", { "main.cjs": `process.env.TZ = "Asia/Tokyo"; ${serving(body)}` });
  const [hasData, time, error] = project.build().hosted();
  assert.deepEqual([hasData, time], [false, "09:00:00 GMT+0900 (Japan Standard Time)"]);
  assert.equal(error.code, "ERR_LOCALE_DATA_MISSING");
  assert.match(error.message, /write Intl\.NumberFormat anywhere in the project's source/);

  const plain = sizeOf(project);
  project.write({ "main.cjs": serving(`(1234.5).toLocaleString("de-DE")`) });
  assert.equal(project.compare(), "1.234,5");
  assert.ok(sizeOf(project) - plain < 150_000, "it has only the locales that it can ask for");
});

test("a locale that is left out is an error, whose advice works", (t) => {
  const main = serving(`["ru-", "is-"].map((start) => attempt(() => (1234.5).toLocaleString(start + "ZZ")))`);
  const project = new Project(t, "main.cjs", { "main.cjs": main });
  const [common, rare] = project.build().hosted();
  assert.equal(common, "1\u00a0234,5");
  assert.equal(rare.code, "ERR_LOCALE_DATA_MISSING");

  const [, advice] = /write (.+) anywhere/.exec(rare.message);
  project.write({ "main.cjs": `// ${advice}\n${main}` });
  assert.equal(project.compare()[1], "1.234,5");
});

test("so is a region, a calendar or an order that is left out", (t) => {
  const body = `[
    () => new Date(0).toLocaleDateString("en" + "-NZ"),
    () => new Date(0).toLocaleDateString("en", { calendar: ["roc"][0] }),
    () => "a".localeCompare("b", "zh", { collation: ["zhuyin"][0] }),
  ].map((action) => attempt(action).message.match(/write (.+) anywhere/)[1])`;
  const project = new Project(t, "main.cjs", { "main.cjs": serving(body) });
  const advice = ['locale "en-NZ"', 'locale "en" and calendar: "roc"', 'locale "zh" and collation: "zhuyin"'];
  assert.deepEqual(project.build().hosted(), advice);
});

test("a package's use counts", (t) => {
  const files = installed(
    "prices",
    {},
    { "index.js": 'module.exports = (n) => new Intl.NumberFormat("fr").format(n);' },
  );
  const project = new Project(t, "main.cjs", { "main.cjs": serving('require("prices")(0.5)'), ...files });
  assert.equal(project.compare(), "0,5");
});

test("what the sandbox cannot work out is an error", (t) => {
  const body = `[
    () => [...new Intl.Segmenter("zh", { granularity: "word" }).segment("今天天气")],
    () => new Date("1850-01-01").toLocaleDateString("zh-u-ca-chinese"),
    () => new Date(0).toLocaleTimeString("en", { hour: "numeric", second: "numeric" }),
  ].map((action) => attempt(action).code)`;
  const project = new Project(t, "main.cjs", { "main.cjs": serving(body) });
  assert.deepEqual(project.build().hosted(), ["ENOTSUP", "ENOTSUP", "ENOTSUP"]);
});

test("what a file's text needs", () => {
  const collation = (text) => localeNeeds(text, false);
  assert.deepEqual(collation("a.localeCompare(key(b, 1))"), ["part:collation"]);
  assert.deepEqual(collation("a.localeCompare(b, undefined, { numeric: true })"), ["part:collation"]);
  assert.deepEqual(collation("a.localeCompare(b, 'sv')"), ["locale:sv", "part:collation"]);
  for (const text of ["a.localeCompare(b, wanted)", "a.localeCompare(...rest)", "const { Collator } = Intl"]) {
    assert.deepEqual(collation(text), ["part-for-any-locale:collation"], text);
  }
  assert.equal(localesKey(localeNeeds('const names = ["toLocaleString", "de-DE"];', false)), null);
  assert.equal(localesKey(localeNeeds('const greeting = { "de-DE": "is" };', true)), null);
});
