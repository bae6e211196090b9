const fs = require("node:fs");
const { resolve } = require("node:path");
const { inNewFolders, mode, text, tree } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

const BAD_PATHS = ["missing", "missing/x", "file/x", "file/", "missing/../file", "", "x".repeat(256)];

/** What a function does with a file, a folder with entries, and each kind of bad path. */
const onEachPath = (call) => () => settled(...[...BAD_PATHS, "folder", "file"].map((path) => () => call(path)));

module.exports = inNewFolders({
  "its members": () => [Object.keys(fs).sort(), Object.keys(fs.promises).sort(), { ...fs.constants }],
  readFile: onEachPath((path) => fs.readFileSync(path)),
  writeFile: onEachPath((path) => fs.writeFileSync(path, "x")),
  stat: onEachPath((path) => fs.statSync(path).isFile()),
  "lstat without throwing": onEachPath((path) => fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()),
  "stat without throwing": onEachPath((path) => fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()),
  exists: onEachPath(fs.existsSync),
  access: onEachPath((path) => fs.accessSync(path, fs.constants.R_OK | fs.constants.W_OK)),
  readdir: onEachPath((path) => fs.readdirSync(path)),
  mkdir: onEachPath((path) => fs.mkdirSync(path)),
  "mkdir, recursive": onEachPath((path) => fs.mkdirSync(path, { recursive: true })),
  rmdir: onEachPath((path) => fs.rmdirSync(path)),
  unlink: onEachPath((path) => fs.unlinkSync(path)),
  rm: onEachPath((path) => fs.rmSync(path)),
  "rm, forced and recursive": onEachPath((path) => [fs.rmSync(path, { force: true, recursive: true }), tree(".")]),
  "rename from": onEachPath((path) => fs.renameSync(path, "new")),
  "rename to": onEachPath((path) => (fs.writeFileSync("old", ""), fs.renameSync("old", path))),
  "copyFile from": onEachPath((path) => fs.copyFileSync(path, "new")),
  "copyFile to": onEachPath((path) => [fs.copyFileSync("file", path), text(path)]),
  readlink: onEachPath((path) => fs.readlinkSync(path)),
  "realpath, native": onEachPath((path) => fs.realpathSync.native(path)),
  truncate: onEachPath((path) => [fs.truncateSync(path, 3), text(path)]),
  utimes: onEachPath((path) => [fs.utimesSync(path, 1.5, new Date(86400123)), fs.statSync(path).mtime]),
  chmod: onEachPath((path) => [fs.chmodSync(path, "750"), mode(path)]),

  "encodings and kinds of data": () => {
    fs.writeFileSync("é \ud800", "aGk=", "base64");
    fs.appendFileSync(Buffer.from("data"), new Uint16Array([0x4241]));
    fs.appendFileSync("data", "é", { encoding: "latin1", flush: true });
    return [text("é \ud800"), fs.readFileSync("data", { encoding: "hex" }), fs.readdirSync(".", "hex"), tree(".")];
  },

  "sizes around the chunk's": () =>
    [0, 65535, 65536, 65537, 3_000_000].map((size) => {
      const bytes = Buffer.alloc(size, "abcdefg");
      fs.writeFileSync("large", bytes);
      fs.appendFileSync("large", bytes);
      fs.copyFileSync("large", "copy");
      fs.truncateSync("large", size);
      return [fs.readFileSync("large").equals(bytes), text("copy") === `${bytes}${bytes}`];
    }),

  "each flag": () =>
    ["r", "r+", "w", "w+", "wx", "a", "a+", "ax", "as+"].reduce(async (earlier, flag) => {
      const all = await earlier;
      fs.writeFileSync("file", "0123456789");
      const [fd] = await settled(() => fs.openSync("file", flag));
      if (typeof fd !== "number") return [...all, fd];
      const read = () => fs.readSync(fd, Buffer.alloc(3));
      const steps = [
        read,
        () => fs.writeSync(fd, "ab"),
        () => fs.writeSync(fd, "c", 1),
        read,
        () => fs.ftruncateSync(fd, 20),
      ];
      return [...all, await settled(...steps, () => fs.closeSync(fd)), text("file")];
    }, []),

  "two descriptors append in turn": () => {
    const [one, other] = [fs.openSync("log", "a"), fs.openSync("log", "a")];
    for (const fd of [one, other, one, other]) fs.writeSync(fd, fd === one ? "1" : "2");
    [one, other].forEach((fd) => fs.closeSync(fd));
    return text("log");
  },

  "ranges and vectors": () => {
    const [fd, buffer] = [fs.openSync("file", "r+"), Buffer.alloc(6, ".")];
    const pieces = [Buffer.alloc(4), new Uint8Array(20)];
    return settled(
      () => [fs.readSync(fd, buffer, 1, 2, 7n), fs.readSync(fd, buffer, { offset: 4 }), `${buffer}`],
      () => fs.writeSync(fd, Buffer.from("abcd"), { offset: 1, length: 2, position: 0 }),
      () => fs.writevSync(fd, [Buffer.from("x"), Buffer.from("y")]),
      () => [fs.readvSync(fd, pieces, 0), pieces, fs.readFileSync(fd, "utf8")],
      () => fs.readSync(fd, buffer, 0, 7),
      () => fs.readSync(fd, buffer, -1, 1),
      () => fs.readSync(fd, buffer, 0, 1, "0"),
      () => fs.writeSync(fd, buffer, 7),
      () => fs.writeSync(fd, buffer, 1, 6),
      () => fs.writeSync(fd, 5),
      () => [fs.fsyncSync(fd), fs.futimesSync(fd, 1, 2), fs.fstatSync(fd).mtimeMs, fs.closeSync(fd)],
      ...["closeSync", "fstatSync", "fsyncSync"].map((name) => () => fs[name](fd)),
      () => fs.writeSync(fd, "x"),
    );
  },

  "bad arguments": () =>
    settled(
      () => fs.readFileSync(),
      () => fs.readFileSync("a\0b"),
      () => fs.readFileSync("file", "utf9"),
      () => fs.readFileSync("file", 5),
      () => fs.writeFileSync("file", {}),
      () => fs.writeFileSync("file"),
      () => fs.openSync("file", "z"),
      () => fs.openSync("file", "r", "9"),
      () => fs.closeSync("1"),
      () => fs.closeSync(-1),
      () => fs.mkdirSync("a", { recursive: 1 }),
      () => fs.renameSync("file"),
      () => fs.utimesSync("file", "soon", 1),
      () => fs.rmSync("file", { force: 1 }),
      () => [fs.existsSync(), text("file")],
    ),

  Stats: () => {
    fs.utimesSync("file", 1000.25, 2000.5);
    const [stats, big] = [fs.statSync("file"), fs.statSync("file", { bigint: true })];
    return [
      [Object.keys(stats), Object.keys(big), stats instanceof fs.Stats],
      [stats.size, stats.nlink, stats.mode, stats.atime, stats.mtimeMs, stats.uid === process.getuid()],
      [big.size, big.mtimeNs, big.mtime, big.isFile(), Number(big.ino) === stats.ino],
      stats.ino === fs.statSync("folder/inner").ino,
    ];
  },

  Dirent: () => {
    fs.symlinkSync("folder", "link");
    const entries = fs.readdirSync(".", { withFileTypes: true, recursive: true });
    const facts = entries.map((each) => [
      each.parentPath,
      each.name,
      each.isFile(),
      each.isDirectory(),
      each.isSymbolicLink(),
    ]);
    return [facts.sort(), entries[0] instanceof fs.Dirent, tree("./")];
  },

  "mkdir says what it made first": () =>
    ["a/b/c", "a/b/c", "a/b/d/", resolve("e/f"), "./g/../h"].map((path) => fs.mkdirSync(path, { recursive: true })),

  mkdtemp: () =>
    settled(
      () => /^x-\w{6}$/.test(fs.mkdtempSync("x-")),
      () => mode(fs.mkdtempSync("x-")),
      () => fs.mkdtempSync("missing/x-"),
    ).then(([isRandom, permissions, { code, syscall }]) => [isRandom, permissions, code, syscall]),

  "modes follow a file and end with it": () => {
    fs.writeFileSync("secret.tmp", "", { mode: 0o600 });
    fs.writeFileSync("secret.tmp", "", { mode: 0o666 });
    fs.renameSync("secret.tmp", "secret");
    fs.copyFileSync("secret", "copy");
    fs.mkdirSync("private/inner", { mode: 0o700, recursive: true });
    const modes = ["secret", "copy", "private", "private/inner", "folder"].map(mode);
    fs.unlinkSync("secret");
    fs.writeFileSync("next", "");
    const mask = process.umask(0o077);
    fs.writeFileSync("masked", "");
    process.umask(mask);
    fs.chownSync("next", process.getuid(), -1);
    return settled(
      () => [modes, mode("next"), mode("masked")],
      () => fs.accessSync("next", fs.constants.X_OK),
    );
  },

  locks: () =>
    settled(
      () => fs.writeFileSync("pid", "1", { flag: "wx" }),
      () => fs.writeFileSync("pid", "2", { flag: "wx" }),
      () => fs.mkdirSync("file.lock"),
      () => fs.mkdirSync("file.lock"),
      () => fs.rmdirSync("file.lock"),
      () => fs.copyFileSync("file", "pid", fs.constants.COPYFILE_EXCL),
      () => [fs.fsyncSync(fs.openSync(".")), fs.readSync(fs.openSync("."), Buffer.alloc(1))],
    ),

  "the working directory": () => {
    fs.symlinkSync("folder", "link");
    return settled(
      ...["missing", "file", 5].map((path) => () => process.chdir(path)),
      () => [process.chdir("link/"), process.cwd(), text("inner"), resolve("x"), text("../file")],
      () => [process.chdir("/"), process.cwd(), fs.statSync(".").isDirectory(), fs.mkdirSync("/", { recursive: true })],
    );
  },

  devices: () =>
    settled(
      () => [fs.writeFileSync("/dev/null", "x"), text("/dev/null"), fs.statSync("/dev/null").isCharacterDevice()],
      () => fs.readSync(fs.openSync("/dev/urandom"), Buffer.alloc(16)),
      () => fs.writeSync(2, ""),
      () => [0, 1, 2].map((fd) => fs.fstatSync(fd).isFile()),
      () => fs.readFileSync("/missing/x"),
      () => fs.readFileSync("/"),
      () => fs.mkdirSync("/"),
    ),
});
