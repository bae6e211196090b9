// Programs that must load in the host as they do under Node.

import assert from "node:assert/strict";
import test from "node:test";

import { Project, installed } from "./support/projects.mjs";

/** Gives an error's code and first line, without the folder that differs. */
const FAILURE = `const failure = async (work) => { try { return ["no error", await work()] } catch (error) {
  return [error.name, error.code, error.code && error.message.split(/\\n| A cycle/)[0].replace(/(file:\\/\\/)?\\/[^ ']*\\//g, "")] } };`;

test("CommonJS", (t) => {
  new Project(t, "bin/tool", {
    "bin/tool": `#!/usr/bin/env node\r\n${FAILURE}
      const { basename, join } = require("path");
      const Module = require("module");
      require("../serve.cjs")(async () => {
        const first = require("../lib/count");
        delete require.cache[require.resolve("../lib/count")];
        return [
          [require.main === module, module.id, module.parent, module.loaded, this === exports, process.argv[1] === __filename],
          [first, require("../lib/count.js"), require("../lib/count")],
          [require("../lib/a"), require("../lib"), require("../lib/"), require("../data"), require("../folder")],
          ["one", "two"].map((name) => require(join(__dirname, "..", "plugins", name))),
          [Object.keys(module), module.children.map((child) => basename(child.filename)), basename(module.paths[1])],
          [require("fs") === require("node:fs"), Module.isBuiltin("node:fs"), Module.isBuiltin("test"), module instanceof Module],
          Module.createRequire(join(__dirname, "../plugins/"))("./one"),
          await failure(() => require("../" + "absent")),
          await failure(() => require(["node", "absent"].join(":"))),
          await failure(() => require(String())),
          [await failure(() => require("../lib/throws")), await failure(() => require("../lib/throws"))],
        ];
      });`,
    "lib/count.js": "module.exports = globalThis.count = (globalThis.count ?? 0) + 1 // no line end",
    "lib/a.js": 'exports.early = 1; exports.seen = require("./b"); exports.late = 2;',
    "lib/b.js": 'module.exports = Object.keys(require("./a")); return; module.exports = 0;',
    "lib/index.js": '\uFEFFmodule.exports = [require.main === module, require("path").basename(__dirname)]',
    "lib/throws.js":
      'if (!globalThis.tried) throw (globalThis.tried = new RangeError()); module.exports = "second try"',
    "data.json": '\uFEFF{"from": "json"}',
    "folder/package.json": { main: "start" },
    "folder/start.js": "module.exports = class Named { /* its text is kept */ }.toString()",
    "plugins/one.js": "module.exports = 1",
    "plugins/two.js": 'module.exports = require("./one") + 1',
  }).compare();
});

test("ES modules", (t) => {
  new Project(t, "my tool.js", {
    "package.json": { type: "module" },
    "my tool.js": `import serve from "./serve.cjs";
      import { fileURLToPath, pathToFileURL } from "node:url";
      import path, { basename } from "path";
      import { order } from "./order.js";
      import "./first.cjs";
      import { count, increase } from "./live.js";
      import * as cycle from "./a.js";
      import data from "./data.json" with { type: "json" };
      ${FAILURE}
      const { url, dirname, filename, resolve } = import.meta;
      serve(async () => [
        [url === pathToFileURL(process.argv[1]).href, fileURLToPath(url) === filename, path.dirname(filename) === dirname],
        [basename(url), basename(resolve("./not here.js?x")), resolve("fs"), typeof require, typeof __dirname],
        [order, count, increase(), count, { ...cycle }, data],
        await Promise.all(["", "?fresh"].map(async (query) => (await import("./live.js" + query)).count)),
        (await import(new URL("./late/" + "awaits.js", url))).default,
        (await import("data:text/javascript,export default 6 * 7")).default,
        await failure(() => import("./" + "absent.js")),
        await failure(() => import(String("absent-package"))),
        [await failure(() => import("./late/throws.js")), await failure(() => import("./late/throws.js"))],
        await failure(() => import("./late/rejects.js")),
        await failure(() => import("./late/" + String("needs-absent.js"))),
        await failure(() => import("./late/wrong-name.js")),
      ]);`,
    "order.js": 'export const order = (globalThis.order = ["order"]);',
    "first.cjs":
      'order.push("first"); process.nextTick(() => order.push("tick")); queueMicrotask(() => order.push("job"));',
    "live.js": 'order.push("live"); export let count = 0; export const increase = () => ++count;',
    "a.js":
      'import { b } from "./b.js"; export function a() { return "a" } export const both = b; export * from "./order.js";',
    "b.js": 'import { a } from "./a.js"; export const b = a() + "b";',
    "data.json": { list: [1] },
    "late/awaits.js": "export default await new Promise((resolve) => setImmediate(resolve, 5));",
    "late/throws.js": "throw new RangeError();",
    "late/rejects.js": "await 0; throw new URIError();",
    "late/needs-absent.js": 'import "./circle.js"; import "./gone.js";',
    "late/circle.js": 'import "./needs-absent.js";',
    "late/wrong-name.js": 'import { absent } from "../live.js";',
  }).compare();
});

test("the two kinds load each other", (t) => {
  new Project(t, "main.js", {
    "main.js": `${FAILURE}
      require("./serve.cjs")(async () => [
        { ...require("./detected.js") },
        require("./detected.js") === require("./detected.js"),
        require("./named-only.mjs") === (await import("./named-only.mjs")),
        require("./replaces.mjs"),
        { ...(await import("./compiled.js")) },
        (await import("./importer.mjs")).seen,
        await failure(() => require("./awaits.mjs")),
        await failure(() => require("./throws.mjs")),
        await failure(() => import("./circle.mjs")),
        await new Promise((resolve) => setImmediate(resolve, "no rejection was left unhandled")),
      ]);`,
    "detected.js": 'export default typeof require === "function" ? require("os") : 1; export const two = 2;',
    "named-only.mjs": "export const three = 3;",
    "replaces.mjs": 'const value = [4]; export { value as "module.exports" };',
    "compiled.js":
      'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = 5; exports.six = 6;',
    "forwards.js": 'module.exports = require("./compiled.js");',
    "importer.mjs": `import all, { six } from "./forwards.js"; import { createRequire } from "module";
      const require = createRequire(import.meta.url); export const seen = [all, six, require("./named-only.mjs").three];`,
    "awaits.mjs": "await 0;",
    "throws.mjs": "throw new RangeError();",
    "circle.mjs": 'import "./back.cjs";',
    "back.cjs": 'require("./circle.mjs");',
  }).compare();
});

test("packages", (t) => {
  const dependencies = { dual: "1", assets: "1", "@scope/locales": "1", unnamed: "1" };
  new Project(t, "main.js", {
    "package.json": {
      name: "self",
      exports: { "./own": "./own.js" },
      imports: { "#x/*": "./*.js", "#fs": { node: "./own.js" } },
      dependencies,
    },
    "own.js": 'module.exports = "own"',
    "main.js": `${FAILURE}
      const { readFileSync } = require("fs");
      require("./serve.cjs")(async () => [
        [require("dual"), (await import("dual")).default, require("dual/parts/a"), require("dual/package.json").name],
        [require("self/own"), require("#x/own"), require("#fs")],
        [require("assets"), require("shared"), readFileSync(__dirname + "/node_modules/assets/words.txt", "utf8")],
        require("path").relative(__dirname, require.resolve("assets")),
        await Promise.all(["de", "fr"].map(require("@scope/locales"))),
        require(["un", "named"].join("")),
        await failure(() => require(String("dual/parts/private/b"))),
      ]);`,
    ...installed(
      "dual",
      {
        exports: {
          ".": { browser: "./no.js", import: "./m.mjs", require: "./c.js" },
          "./parts/*": "./p/*.js",
          "./parts/private/*": null,
          "./package.json": "./package.json",
        },
      },
      {
        "m.mjs": 'export default "imported"',
        "c.js": 'module.exports = "required"',
        "p/a.js": 'module.exports = "a"',
        "p/private/b.js": "",
      },
    ),
    ...installed(
      "assets",
      { main: "lib/main" },
      {
        "lib/main.js": `try { require("optional") } catch {} exports.never = () => require("absent");
        exports.words = require("fs").readFileSync(require("path").join(__dirname, "../words.txt"), "utf8"); exports.shared = require("shared");`,
        "words.txt": "words",
        ...installed("shared", {}, { "index.js": "module.exports = 2" }),
      },
    ),
    ...installed("shared", {}, { "index.js": "module.exports = 1" }),
    ...installed(
      "@scope/locales",
      {},
      {
        "index.js": "module.exports = async (name) => ({ ...(await import(`./all/${name}.js`)) })",
        "all/de.js": 'exports.word = require("./words.json").de',
        "all/fr.js": 'export { word as german } from "./de.js"; export const word = "oui";',
        "all/words.json": { de: "ja" },
      },
    ),
    ...installed("unnamed", {}, { "index.js": 'module.exports = "found"' }),
  }).compare();
});

test("packages behind links, as pnpm and workspaces install them", (t) => {
  const store = "../node_modules/.pnpm";
  new Project(t, "main.js", {
    "package.json": { dependencies: { sdk: "file:../sdk", outer: "1" } },
    "main.js": `require("./serve.cjs")(() => [require("sdk"), require("outer"), require(String("outer")) === require("outer"),
      require(String("sdk")) === require("../sdk"), require("path").relative(__dirname, require.resolve("sdk"))]);`,
    "node_modules/sdk": { linkTo: "../../sdk" },
    "node_modules/outer": { linkTo: `../${store}/outer@1/node_modules/outer` },
    ...installed(
      "sdk",
      {},
      { "index.js": 'exports.text = require("fs").readFileSync(__dirname + "/a.txt", "utf8")', "a.txt": "a" },
      "../sdk",
    ),
    ...installed(
      "outer",
      {},
      { "index.js": 'exports.inner = require("inner")' },
      `${store}/outer@1/node_modules/outer`,
    ),
    ...installed("inner", {}, { "index.js": 'module.exports = "inner"' }, `${store}/inner@1/node_modules/inner`),
    [`${store}/outer@1/node_modules/inner`]: { linkTo: "../../inner@1/node_modules/inner" },
  }).compare();
});

test("a patched loader", (t) => {
  const value = new Project(t, "main.js", {
    "main.js": `const Module = require("module");
      const resolve = Module._resolveFilename;
      Module._resolveFilename = (request, ...rest) => resolve(request.replace("@/", __dirname + "/"), ...rest);
      require.extensions[".txt"] = (module, file) => module._compile("module.exports = " + JSON.stringify(require("fs").readFileSync(file, "utf8")), file);
      require("./serve.cjs")(() => ["@/aliased", "./note.txt"].map(require));`,
    "aliased.js": "module.exports = 1",
    "note.txt": "a note",
  }).compare();
  assert.deepEqual(value, [1, "a note"]);
});
