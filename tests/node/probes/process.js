const { PerformanceObserver } = require("node:perf_hooks");
const { Readable, Writable } = require("node:stream");

function thrown(action) {
  try {
    return action();
  } catch (error) {
    return error;
  }
}

module.exports = {
  "what packages ask of it": () => [
    String(process),
    process.platform,
    process.release.name,
    process.versions.node.split(".")[0],
    global === globalThis,
    process === require("node:process"),
    process.getBuiltinModule("node:events") === require("events"),
    process.getBuiltinModule("constructor"),
    Number.isInteger(process.pid),
    typeof process.send,
    require("node:tty").isatty(1),
  ],

  "the standard streams are pipes": () => {
    const { stdin, stdout, stderr } = process;
    return [
      stdin instanceof Readable,
      stdout instanceof Writable,
      stdin.fd,
      stdout.fd,
      stderr.fd,
      stdin.isTTY,
      stdout.isTTY,
    ];
  },

  "a write calls back later": async () => {
    const order = [];
    await new Promise((resolve) => order.push(process.stderr.write("", (error) => resolve(order.push(error ?? null)))));
    return [order, thrown(() => process.stdout.write(1))];
  },

  "the environment holds strings": () => {
    Object.assign(process.env, { A: 1, B: undefined, C: "gone" });
    delete process.env.C;
    return [process.env.A, typeof process.env.B, "C" in process.env, { ...process.env }.A, process.env.TZ];
  },

  "clocks go forward": async () => {
    const [pair, big, ms] = [process.hrtime(), process.hrtime.bigint(), performance.now()];
    await new Promise((resolve) => setTimeout(resolve, 2));
    const [seconds, nanoseconds] = process.hrtime(pair);
    const isToday = Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 60_000;
    return [
      seconds + nanoseconds > 0,
      process.hrtime.bigint() > big,
      performance.now() > ms,
      process.uptime() > 0,
      isToday,
    ];
  },

  "marks and measures": async () => {
    const observed = new Promise((resolve) => new PerformanceObserver(resolve).observe({ entryTypes: ["measure"] }));
    performance.mark("a", { startTime: 5 });
    performance.mark("b", { startTime: 12, detail: { why: 1 } });
    performance.measure("ab", "a", "b");
    performance.measure("from", { start: "b", duration: 3 });
    performance.clearMarks("a");
    const missing = thrown(() => performance.measure("x", "a"));
    return [performance.getEntries(), (await observed).getEntries().length, missing.name, missing.message];
  },

  warnings: async () => {
    const warning = new Promise((resolve) => process.once("warning", resolve));
    process.emitWarning("careful", { type: "MyWarning", code: "W1" });
    return warning;
  },

  "an exit code is checked": () => [thrown(() => (process.exitCode = "x")), thrown(() => (process.exitCode = 1.5))],

  "signals to itself and to nobody": async () => {
    const heard = new Promise((resolve) => process.once("SIGUSR2", (...args) => resolve(args)));
    return [
      process.kill(process.pid, 0),
      process.kill(process.pid, "SIGUSR2"),
      await heard,
      thrown(() => process.kill(2 ** 23, 0)),
    ];
  },

  "a lone surrogate survives JSON": () => "a\ud800b😀",
};
