// What `build` does with a program's code, where Node is no reference.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { Project, installed } from "./support/projects.mjs";

const serving = (body) => `require("./serve.cjs")(async () => ${body});`;

function moduleOf({ folder }) {
  return readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".wasm")),
    ),
  );
}

test("TypeScript loads as under tsx, and traces have its own lines", (t) => {
  const project = new Project(t, "src/main.ts", {
    "tsconfig.json": '{ "extends": "./base.json" /* a comment */ }',
    "base.json": { compilerOptions: { paths: { "@/*": ["./src/*"] } } },
    "src/main.ts": `import serve from "../serve.cjs";
      import { Level, Box, type Absent } from "@/kinds.js";
      import compiled from "./compiled";
      serve(async () => [Level.High, new Box(2).size, compiled, require.main === module, (await import("./late.mjs")).trace]);`,
    "src/kinds.ts": "export enum Level { Low, High } export class Box { constructor(readonly size: number) {} }",
    "src/kinds.js": 'throw new Error("this is stale")',
    "src/compiled.js": 'exports.__esModule = true; exports.default = "default";',
    "src/late.mts": `interface Gone {\n  line: 2;\n}\n\nfunction make(): Error {\n  return Error("x");\n}
      export const trace = (await make()).stack!.split("\\n", 2);`,
  });
  const trace = ["Error: x", "    at make (file:///app/src/late.mts:6:10)"];
  assert.deepEqual(project.build().hosted(), [1, 2, "default", true, trace]);
});

test("what only a bundler allows", (t) => {
  const project = new Project(t, "main.mjs", {
    "main.mjs": `import serve from "./serve.cjs";
      import { name } from "./data.json"; import old from "./data.json" assert { type: "json" };
      import folder from "./folder"; import { computed } from "./opaque.cjs"; import web from "web"; import field from "field";
      serve(() => [name, old.name, folder, computed, web, field]);`,
    "data.json": { name: "json" },
    "folder/index.js": 'export default require("path").basename(__dirname)',
    "opaque.cjs": 'exports["com" + "puted"] = 1',
    ...installed("web", { exports: { browser: "./a.js" } }, { "a.js": "module.exports = 2" }),
    ...installed("field", { module: "a.js" }, { "a.js": "export default 3" }),
  });
  assert.deepEqual(project.build().hosted(), ["json", "json", "folder", 1, 2, 3]);
});

test("code comes from the module, and JSON is data", (t) => {
  const project = new Project(t, "main.js", {
    "main.js": serving(`{
      const write = (name, text) => require("fs").writeFileSync(__dirname + name, text);
      write("/lib.js", "module.exports = 'changed'");
      write("/state.json", "2");
      write("/new.js", "module.exports = 'new'");
      let refusal;
      try { require("./" + String("new.js")) } catch (error) { refusal = error.code }
      return [require("./lib.js"), require("./state.json"), refusal];
    }`),
    "lib.js": "module.exports = 'built'",
    "state.json": "1",
  });
  assert.deepEqual(project.build().hosted(), ["built", 2, "MODULE_NOT_FOUND"]);
});

test("only what the program can need is packed", (t) => {
  const project = new Project(t, "main.js", {
    "package.json": { dependencies: { used: "1" }, devDependencies: { tester: "1" } },
    "main.js": serving(`[require("used"), ...["tester", "used/spare.js"].map((name) => {
      try { return require(name) } catch (error) { return error.code }
    })]`),
    "test/a.test.js": 'require("tester"); require("absent");',
    "broken.js": "not ( JavaScript",
    ...installed("used", {}, { "index.js": "module.exports = 1", "spare.js": "" }),
    ...installed("tester", {}, { "index.js": "" }),
  });
  assert.deepEqual(project.build().hosted(), [1, "MODULE_NOT_FOUND", "MODULE_NOT_FOUND"]);
});

test("edits reach the answer, and equal inputs give equal bytes", (t) => {
  const files = (own, packaged) => ({
    "main.js": serving('[require("./lib.js"), require("dep"), (await import("./m.mjs")).default]'),
    "m.mjs": 'export { default } from "dep"',
    "lib.js": `module.exports = ${own}`,
    ...installed("dep", {}, { "index.js": `module.exports = ${packaged}` }),
  });
  const edited = new Project(t, "main.js", files(1, 2)).build();
  edited.write({ "lib.js": files(3, 2)["lib.js"] });
  assert.deepEqual(edited.build().hosted(), [3, 2, 2]);
  edited.write(files(3, 4));
  assert.deepEqual(edited.build().hosted(), [3, 4, 4]);
  assert.ok(moduleOf(edited).equals(moduleOf(new Project(t, "main.js", files(3, 4)).build())));
});

test("a failed destructuring names its pattern, unless two could be meant", (t) => {
  const project = new Project(t, "main.js", {
    "main.js": `function parameter({ text }) {}
      function second(params) {
        const { tool } = params;
        const { text } = params.arguments;
      }
      const either = ({ a }, { b }) => {};
      ${serving(`[() => parameter(), () => second({}), () => either({})].map((work) => {
        try { work() } catch (error) { return error.message }
      })`)}`,
  });
  assert.deepEqual(project.build().hosted(), [
    "Cannot destructure property 'text' of 'undefined' as it is undefined or null.",
    "Cannot destructure property 'text' of 'params.arguments' as it is undefined or null.",
    "Cannot convert undefined or null to object",
  ]);
});

test("a top-level await that never ends is reported", (t) => {
  const project = new Project(t, "main.mjs", { "main.mjs": "await new Promise(() => {});" });
  assert.match(project.tryToBuild().stderr, /unsettled top-level await/);
});

test("what the start command preloads runs first", (t) => {
  const project = new Project(t, "main.js", {
    "package.json": { scripts: { start: "node -r ./first.js --import ./second.mjs main.js" } },
    "first.js": "globalThis.order = [1]",
    "second.mjs": "order.push(await 2)",
    "main.js": serving("[...order, require.main === module]"),
  });
  const { status, stderr } = project.host("build");
  assert.equal(status, 0, stderr);
  assert.deepEqual(project.hosted(), [1, 2, true]);
});

const ADDON = { "index.js": 'module.exports = () => require("./build/x.node")', "build/x.node": "" };
const FAULTS = {
  "a syntax error": [{ "lib.js": "\n\nconst = 1;" }, /lib\.js.{1,8}3/],
  "a syntax error in JSON": [{ "lib.js": 'require("./a.json")', "a.json": "{\n1}" }, /a\.json.{1,8}2/],
  "a missing file": [{ "lib.js": '\nrequire("./gone")' }, /lib\.js.{1,8}2[^]*\.\/gone/],
  "a missing package": [{ "lib.js": 'import "gone"' }, /lib\.js.{1,8}1[^]*gone/],
  "a native addon": [{ "lib.js": 'require("fast")', ...installed("fast", {}, ADDON) }, /lib\.js[^]*fast[^]*addon/],
};
for (const [name, [files, message]] of Object.entries(FAULTS)) {
  test(`${name} stops the build, unless it is caught`, (t) => {
    const project = new Project(t, "main.js", { "main.js": `require("./lib.js"); ${serving(1)}`, ...files });
    const { status, stderr } = project.tryToBuild();
    assert.notEqual(status, 0);
    assert.match(stderr, message);
    project.write({ "main.js": `try { require("./lib.js") } catch {} ${serving(1)}` });
    assert.equal(project.build().hosted(), 1);
  });
}
