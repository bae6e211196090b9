// For files.test.mjs: what has no counterpart under Node.

const fs = require("node:fs");
const { once } = require("node:events");
const { called, eventsOf, mode } = require("../../support/folders.js");
const { settled } = require("../../support/outcomes.js");

const codeOf = (outcome) => outcome?.code ?? outcome;

const READERS = {
  readSync(buffer = Buffer.alloc(4096)) {
    return buffer.toString("utf8", 0, fs.readSync(0, buffer));
  },
  read: () => called((callback) => fs.read(0, callback)).then(([, count, buffer]) => buffer.subarray(0, count)),
  "/dev/stdin": async () => {
    const handle = await fs.promises.open("/dev/stdin");
    const { bytesRead, buffer } = await handle.read().finally(handle.close);
    return buffer.subarray(0, bytesRead);
  },
};

module.exports = {
  /** Each call is the name of a function of fs and its arguments. */
  calls: async (calls) =>
    (
      await settled(
        ...calls.map(
          ([name, ...args]) =>
            () =>
              fs[name](...args),
        ),
      )
    ).map(codeOf),

  mode,

  resolve4: (name) => require("node:dns").promises.resolve4(name),

  "opens until it cannot": async () => {
    const opened = [];
    const [error] = await settled(() => {
      for (;;) opened.push(fs.openSync("/tmp"));
    });
    const canRead = fs.readdirSync("/tmp").length === 0;
    for (const fd of opened) fs.closeSync(fd);
    return [error.code, opened.length, canRead];
  },

  "forgets handles": async (count) => {
    for (let index = 0; index < count; index++) await fs.promises.open("/tmp");
    return count;
  },

  /** Answers the next request without `process.stdin` and `process.stdout`. */
  "takes over the descriptors": (reader) => {
    process.stdin.destroy();
    setImmediate(async () => {
      const { id } = JSON.parse(await READERS[reader]());
      const result = { success: true, data: { value: `read by ${reader}` } };
      fs.writeSync(1, JSON.stringify({ jsonrpc: "2.0", id, result }));
      fs.writeFileSync("/dev/stdout", "\n");
      // The host takes the end of a shared instance for a failure.
      setInterval(() => {}, 1000);
    });
  },

  refusals: async () => {
    const [children, dns, net] = [require("node:child_process"), require("node:dns"), require("node:net")];
    const firstError = async (emitter) => (await once(emitter, "error"))[0];
    const all = await settled(
      () => children.execSync("TOKEN=hidden git push hidden"),
      () => firstError(children.spawn("git", ["hidden"])),
      () => firstError(children.fork("other.js")),
      () => eventsOf(net.connect(5432, "localhost").end("x"), ["connect", "error"]).then(([first]) => first),
      () => firstError(require("node:tls").connect({ host: "localhost", port: 993 })),
      () => firstError(net.createServer().listen(0)),
      () => firstError(require("node:dgram").createSocket("udp4").bind(0)),
      () => dns.promises.lookup("not-granted.invalid"),
      () => dns.promises.resolveMx("not-granted.invalid"),
      () => new (require("node:worker_threads").Worker)("other.js"),
      () => require("node:cluster").fork(),
      () => new (require("node:sqlite").DatabaseSync)(":memory:"),
      () => new (require("node:inspector").Session)().connect(),
    );
    return all.map(codeOf);
  },
};
