const fs = require("node:fs");
const { once } = require("node:events");
const { Readable } = require("node:stream");
const { pipeline } = require("node:stream/promises");
const { pathToFileURL } = require("node:url");
const { promisify } = require("node:util");
const { called, eventsOf, inNewFolders, text } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

const { promises } = fs;
const EVENTS = ["open", "ready", "data", "end", "finish", "error"];

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

module.exports = inNewFolders({
  "what callbacks get": () =>
    settled(
      ...[
        ["readFile", "file"],
        ["readFile", pathToFileURL("file"), "utf8"],
        ["readFile", "missing"],
        ["readFile", "folder"],
        ["writeFile", "new", "a"],
        ["appendFile", "new", "b", {}],
        ["readFile", "new", undefined],
        ["mkdir", "a"],
        ["readdir", "folder"],
        ["rename", "missing", "b"],
        ["access", "file"],
        ["exists", "file"],
        ["stat", "missing", { throwIfNoEntry: true }],
        ["realpath", "folder/.."],
        ["symlink", "file", "link", "file"],
        ["rm", "folder"],
        ["cp", "folder", "copy"],
        ["close", 999],
        ["glob", "f*r/*"],
      ].map(
        ([name, ...args]) =>
          () =>
            called((callback) => fs[name](...args, callback)),
      ),
    ),

  "bad arguments throw at once": () =>
    settled(
      () => fs.readFile("file"),
      () => fs.readFile({}, () => {}),
      () => fs.writeFile("file", 5, () => {}),
      () => fs.stat("file"),
      () => promises.stat(5).catch((error) => `rejected with ${error.code}`),
    ),

  "a callback comes after ticks and promises": async () => {
    const order = [];
    const done = called((callback) => fs.stat("file", () => callback(order.push("stat"))));
    process.nextTick(() => order.push("tick"));
    Promise.resolve().then(() => order.push("promise"));
    await done;
    return order.slice(-1);
  },

  "a callback is called once": async () => {
    let calls = 0;
    fs.stat("file", () => calls++);
    for (let turn = 0; turn < 3; turn++) await promises.stat("file").then(() => called(setImmediate));
    return calls;
  },

  "reads and writes with callbacks": async () => {
    const fd = await promisify(fs.open)("file", "r+");
    return settled(
      () => called((callback) => fs.read(fd, Buffer.alloc(2), 0, 2, null, callback)),
      () => called((callback) => fs.read(fd, { buffer: Buffer.alloc(2), position: 8 }, callback)),
      () => called((callback) => fs.write(fd, "é", callback)),
      () => promisify(fs.write)(fd, Buffer.from("x"), 0, 1, 0),
      () => promisify(fs.read)(fd, Buffer.alloc(4), 0, 4, 0),
      () => called((callback) => fs.read(fd, callback)).then(([, count, buffer]) => [count, buffer.length]),
      () => promisify(fs.exists)("missing"),
      () => fs.close(fd),
    );
  },

  promises: () =>
    settled(
      () => promises.writeFile("new", ["a", Buffer.from("b")]),
      () => promises.appendFile("new", Readable.from(["c"])),
      () => promises.readFile("new", "utf8"),
      () => promises.writeFile("new", 5),
      () => promises.readFile("missing"),
      () => promises.realpath("missing"),
      () => promises.rm("folder"),
      () => promises.cp("folder", "copy", { recursive: true, filter: async () => true }),
      () => promises.cp("folder", "file", { recursive: true }),
      () => promises.cp("file", "folder"),
      () => promises.cp("file", "new", { force: false, errorOnExist: true }),
      () => collect(promises.glob("copy/*")),
      () => promises.readFile("file", { signal: AbortSignal.abort() }),
      () => promises.writeFile("file", "lost", { signal: AbortSignal.abort() }),
      async () => (await fs.openAsBlob("file")).text(),
    ),

  "more reads at once than there are descriptors": async () =>
    new Set(await Promise.all(Array.from({ length: 1000 }, () => promises.readFile("file", "utf8")))).size,

  FileHandle: async () => {
    const handle = await promises.open("file", "r+");
    return settled(
      () => handle.read(Buffer.alloc(3), 0, 3),
      () => handle.read({ buffer: Buffer.alloc(2), position: 0 }),
      () => handle.write("ab"),
      () => handle.writev([Buffer.from("c")], 0),
      () => handle.readv([Buffer.alloc(1)]),
      () => promises.readFile(handle, "utf8"),
      () => handle.appendFile("!"),
      () => Promise.all([handle.sync(), handle.datasync(), handle.chmod(0o600), handle.utimes(1, 1)]),
      () => handle.truncate(8),
      () => handle.stat().then(({ size, mode }) => [size, mode]),
      () => Promise.all([handle.close(), handle.close(), handle.fd]),
      () => handle.stat(),
      () => handle.readFile(),
      () => text("file"),
    );
  },

  "a FileHandle's streams": async () => {
    await pipeline(["one\r\n", "two"], (await promises.open("lines", "w")).createWriteStream());
    const [forLines, forWeb] = [await promises.open("lines"), await promises.open("lines")];
    const bytes = Buffer.concat(await collect(forWeb.readableWebStream()));
    await forWeb.close();
    return [await collect(forLines.readLines()), bytes];
  },

  Dir: async () => {
    const [iterated, stepped] = [await promises.opendir(".", { recursive: true }), fs.opendirSync("folder")];
    return settled(
      async () => (await collect(iterated)).map(({ name }) => name).sort(),
      () => iterated.close(),
      async () => [stepped.path, (await stepped.read()).name, stepped.readSync(), await stepped.close()],
      () => stepped.readSync(),
      () => promises.opendir("file"),
    );
  },

  ReadStream: () =>
    settled(
      () => eventsOf(fs.createReadStream("file", { highWaterMark: 4 }), EVENTS),
      () => eventsOf(fs.createReadStream("missing"), EVENTS),
      () => eventsOf(fs.createReadStream("folder"), EVENTS),
      () => eventsOf(fs.createReadStream("file").destroy(), EVENTS),
      () => collect(fs.createReadStream("file", { start: 2, end: 6, highWaterMark: 3, encoding: "utf8" })),
      () => collect(fs.createReadStream("file", { end: 1 })),
      () => collect(fs.ReadStream(null, { fd: fs.openSync("file") })),
      () => fs.createReadStream("file", { start: 2, end: 1 }),
      () => fs.createReadStream(5),
    ),

  WriteStream: async () => {
    const stream = fs.createWriteStream("file", { flags: "r+", start: 2 });
    const before = [stream.pending, stream.path, stream instanceof fs.WriteStream];
    for (const piece of ["a", "b", "c"]) stream.write(piece);
    return settled(
      async () => [before, await eventsOf(stream.end(), EVENTS), stream.bytesWritten, stream.fd, text("file")],
      () => eventsOf(fs.createWriteStream("missing/x").end("x"), EVENTS),
      () =>
        called((callback) => fs.createWriteStream("file", { flags: "a", encoding: "hex" }).end("21").close(callback)),
      () => text("file"),
    );
  },

  "a large file through both streams": async () => {
    const bytes = Buffer.alloc(1_000_001, "abc");
    fs.writeFileSync("large", bytes);
    await pipeline(fs.createReadStream("large"), fs.createWriteStream("copy", { flush: true }));
    return fs.readFileSync("copy").equals(bytes);
  },

  watch: async () => {
    const watcher = fs.watch("folder");
    const events = [];
    for (const change of [() => fs.appendFileSync("folder/inner", "x"), () => fs.unlinkSync("folder/inner")]) {
      change();
      events.push(await once(watcher, "change"));
    }
    watcher.close();
    await once(watcher, "close");
    return [events, await settled(() => fs.watch("missing")).then(([{ code, syscall }]) => [code, syscall])];
  },

  "watch as an iterator": async () => {
    const changes = promises.watch("empty");
    const next = changes.next();
    fs.mkdirSync("empty/new");
    const { value } = await next;
    await changes.return();
    return value;
  },

  watchFile: async () => {
    const watcher = fs.watchFile("later", { interval: 5 }, () => {});
    const [missing] = await once(watcher, "change");
    fs.renameSync("file", "later");
    const [now, before] = await once(watcher, "change");
    fs.unwatchFile("later");
    return [missing.size, now.size, before.size];
  },
});
