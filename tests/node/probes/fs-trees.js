const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { inNewFolders, mode, text, tree } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

module.exports = inNewFolders({
  "symbolic links": () => {
    const links = { relative: "folder", absolute: resolve("folder/inner"), dangling: "nowhere", circle: "circle" };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, name);
    fs.symlinkSync("../folder", "empty/up");
    return settled(
      ...Object.keys(links).flatMap((name) => [
        () => [fs.readlinkSync(name), fs.lstatSync(name).isSymbolicLink(), fs.existsSync(name)],
        () => text(name),
        () => fs.realpathSync(name),
      ]),
      () => [text("empty/up/../file"), fs.realpathSync.native("empty/up/..")],
      () => fs.realpathSync("folder/missing/deeper"),
      () => fs.symlinkSync("x", "file"),
      () => fs.openSync("relative", fs.constants.O_NOFOLLOW),
      () => [fs.writeFileSync("dangling", "made"), text("nowhere")],
      () => [fs.rmSync("relative", { recursive: true }), tree("folder")],
    );
  },

  "links and renames between the home and the temporary folder": () => {
    const other = fs.mkdtempSync(join(tmpdir(), "probe-"));
    fs.symlinkSync(other, "there");
    fs.symlinkSync(resolve("file"), "there/back");
    fs.writeFileSync("there/new", "new", { mode: 0o600 });
    const seen = [text("there/back"), fs.readlinkSync("there") === other, fs.realpathSync("there/back"), tree(other)];
    fs.renameSync("there/new", "file");
    fs.renameSync("folder", join(other, "moved"));
    return [seen, text("file"), mode("file"), tree("there"), fs.readdirSync(".")];
  },

  "hard links": () =>
    settled(
      () => [
        fs.linkSync("file", "second"),
        fs.statSync("file").nlink,
        fs.statSync("second").ino === fs.statSync("file").ino,
      ],
      () => fs.linkSync("file", "second"),
      () => fs.linkSync("missing", "third"),
    ),

  cp: async () => {
    fs.symlinkSync("inner", "folder/link");
    fs.utimesSync("folder/inner", 5, 5);
    const all = await settled(
      () => [
        fs.cpSync("folder", "a/b", { recursive: true, preserveTimestamps: true }),
        fs.statSync("a/b/inner").mtimeMs,
      ],
      () => [tree("a"), fs.readlinkSync("a/b/link")],
      () => [fs.cpSync("folder", "c", { recursive: true, verbatimSymlinks: true }), fs.readlinkSync("c/link")],
      () => [fs.cpSync("folder", "d", { recursive: true, filter: (path) => !path.endsWith("link") }), tree("d")],
      () => [fs.cpSync("file", "folder/inner", { force: false }), text("folder/inner")],
      () => fs.cpSync("file", "folder/inner", { force: false, errorOnExist: true }),
      () => fs.cpSync("folder", "e"),
      () => fs.cpSync("file", "file"),
      () => fs.cpSync("file", "folder"),
      () => fs.cpSync("folder", "file", { recursive: true }),
      () => fs.cpSync("folder", "folder/in", { recursive: true }),
      () => fs.cpSync("missing", "f"),
    );
    return all.map((each) => each.code ?? each);
  },

  glob: () => {
    for (const path of ["a/b/c.js", "a/d.ts", "a/.hidden/e.js", "f.js"]) fs.cpSync("file", path);
    const patterns = [
      "*",
      "**",
      "**/*.js",
      "a/**",
      "a/*/",
      "a/{d,b/c}.?s",
      "a/.*/*",
      "a/b/../*",
      "missing/*",
      resolve("a/*"),
    ];
    return [
      ...patterns.map((pattern) => fs.globSync(pattern).sort()),
      fs.globSync(["*.ts", "*/*.js"], { cwd: "a" }).sort(),
      fs.globSync("**/*.js", { exclude: ["a/**"] }),
      fs.globSync("a/*.ts", { withFileTypes: true }).map((each) => [each.name, each.parentPath, each.isFile()]),
    ];
  },

  "what rm cannot remove keeps its entries": async () => {
    fs.symlinkSync("folder", "link");
    const all = await settled(...[".", "folder/.", "link/"].map((path) => () => fs.rmSync(path, { recursive: true })));
    return [all.map((each) => each?.code), tree(".")];
  },
});
