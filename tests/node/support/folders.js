// For the probes of files, which work with relative paths so that messages are the same on both sides.

const fs = require("node:fs");

/** Gives the probes, each of which then runs in a new folder that has `file`, `folder/inner` and `empty/`. */
function inNewFolders(probes) {
  const wrap = (probe) => async (input) => {
    const before = process.cwd();
    process.chdir(fs.mkdtempSync("probe-"));
    fs.writeFileSync("file", "0123456789");
    fs.mkdirSync("folder");
    fs.mkdirSync("empty");
    fs.writeFileSync("folder/inner", "inner");
    const folder = process.cwd();
    try {
      return hide(folder, await probe(input));
    } finally {
      process.chdir(before);
    }
  };
  return Object.fromEntries(Object.entries(probes).map(([name, probe]) => [name, wrap(probe)]));
}

function hide(folder, value) {
  if (typeof value === "string") return value.replaceAll(folder, "FOLDER");
  if (Array.isArray(value)) return value.map((item) => hide(folder, item));
  if (value instanceof Error) return hide(folder, { ...value, name: value.name, message: value.message });
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value) || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(folder, item)]));
}

/** The arguments that the callback of `start` gets. */
const called = (start) => new Promise((resolve) => start((...args) => resolve(args)));

/** The events of `emitter` among `names`, up to its "close". */
function eventsOf(emitter, names) {
  const events = [];
  for (const name of names) emitter.on(name, (value) => events.push(name === "error" ? value : name));
  return new Promise((resolve) => emitter.on("close", () => resolve(events)));
}

const text = (path) => fs.readFileSync(path, "utf8");
const mode = (path) => fs.statSync(path).mode.toString(8);
const tree = (path) => fs.readdirSync(path, { recursive: true }).sort();

module.exports = { called, eventsOf, inNewFolders, mode, text, tree };
