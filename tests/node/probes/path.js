const path = require("node:path");
const { settled } = require("../support/outcomes.js");

const PIECES = ["", "/", ".", "..", "a", ".b", "c.d"];
const PATHS = [
  ...new Set(PIECES.flatMap((a) => PIECES.flatMap((b) => PIECES.flatMap((c) => [a + b + c, `${a}/${b}/${c}`])))),
];
const PAIRS = PATHS.filter((_, index) => index % 17 === 0).flatMap((one, _, all) => all.map((other) => [one, other]));
const WINDOWS = ["C:\\a\\..\\b.txt", "c:a/b", "\\\\server\\share\\x\\", "\\a", "a/b\\c", "C:\\"];
const SINGLE = ["normalize", "dirname", "basename", "extname", "isAbsolute", "parse", "toNamespacedPath"];

module.exports = {
  "functions of one path": () => SINGLE.map((name) => PATHS.map((each) => path[name](each))),
  "functions of two paths": () =>
    PAIRS.map(([one, other]) => [
      path.join(one, other),
      path.resolve("/x/y", one, other),
      path.relative(`/${one}`, `/${other}`),
      path.basename(one, other),
    ]),
  "the working directory": () => [path.resolve() === process.cwd(), path.relative("", "a/b"), path.join()],
  format: () => [{ dir: "/a", name: "b", ext: "c" }, { root: "/", base: "x" }, {}].map((parts) => path.format(parts)),
  win32: () =>
    WINDOWS.map((each) => [
      SINGLE.slice(0, -1).map((name) => path.win32[name](each)),
      path.win32.join("x", each),
      path.win32.resolve("C:\\top", each),
    ]),
  matchesGlob: () => ["*.js", "**/*.js", "a/{b,c}.js"].map((pattern) => path.matchesGlob("a/b.js", pattern)),
  "its forms": () => [path.posix === path, require("node:path/win32") === path.win32, Object.keys(path).sort()],
  "bad arguments": () =>
    settled(
      () => path.join("a", 1),
      () => path.resolve("a", undefined),
      () => path.dirname(null),
      () => path.basename("a", 1),
      () => path.extname({}),
      () => path.parse(),
      () => path.relative("a"),
    ),
};
