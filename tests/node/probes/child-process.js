// In the sandbox every program fails as one that is not installed does under Node.

const children = require("node:child_process");
const { promisify } = require("node:util");
const { called } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

const MISSING = "/not/installed";

/** The error of a synchronous call holds itself. */
const flatten = ({ error, ...rest }) => ({ ...rest, message: error.message, code: error.code });

function thrownBy(call) {
  try {
    call();
  } catch (error) {
    return flatten(error);
  }
}

module.exports = {
  spawn: () =>
    settled(
      ...[{}, { stdio: "ignore" }, { stdio: ["ignore", "pipe", "inherit"] }].map((options) => async () => {
        const child = children.spawn(MISSING, ["a"], options);
        const events = [];
        for (const name of ["spawn", "error", "exit"]) child.on(name, (value) => events.push([name, value]));
        child.stdout?.on("end", () => events.push("end of stdout"));
        const closed = await called((callback) => child.on("close", callback));
        return [events, closed, child.pid, child.exitCode, child.spawnargs, child.stdio.map(Boolean), child.kill()];
      }),
    ),
  "exec and execFile": () =>
    settled(
      () => called((callback) => children.execFile(MISSING, ["a", "b"], callback)),
      () => called((callback) => children.execFile(MISSING, { encoding: "buffer" }, callback)),
      () => called((callback) => children.exec("a b", { shell: MISSING }, callback)),
      () => promisify(children.execFile)(MISSING, ["a"]),
      () => promisify(children.exec)("a b", { shell: MISSING }),
    ),
  "the synchronous forms": () => [
    flatten(children.spawnSync(MISSING, ["a"], { encoding: "utf8" })),
    thrownBy(() => children.execFileSync(MISSING)),
    thrownBy(() => children.execSync("a b", { shell: MISSING })),
  ],
  "bad arguments": () =>
    settled(
      children.spawn,
      () => children.spawn(""),
      () => children.spawn(MISSING, "a"),
      children.exec,
    ),
};
