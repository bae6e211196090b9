const os = require("node:os");

const shapeOf = (value) =>
  Object.entries(value)
    .map(([name, member]) => `${name}: ${typeof member}`)
    .sort();

module.exports = {
  "its members": () => shapeOf(os),
  "the types of their values": () =>
    shapeOf(os)
      .filter((member) => member.endsWith("function") && !member.startsWith("set"))
      .map((member) => typeof os[member.split(":")[0]]()),
  constants: () => [os.constants, os.EOL, os.devNull, os.endianness(), `${os.platform}`, os.type()],
  "the old module of constants": () =>
    ["O_RDWR", "ENOENT", "SIGINT", "S_IFMT"].map((name) => require("node:constants")[name]),
  "the user": () => [Object.keys(os.userInfo()), os.userInfo().uid === process.getuid()],
  "processors and memory": () => [shapeOf(os.cpus()[0]), os.freemem() > 0, os.freemem() <= os.totalmem()],
  "folders follow the environment": () => {
    const { HOME, TMPDIR } = process.env;
    const before = [os.homedir() === HOME, os.tmpdir() === TMPDIR];
    Object.assign(process.env, { HOME: "/a", TMPDIR: "/b/" });
    const after = [os.homedir(), os.tmpdir()];
    Object.assign(process.env, { HOME, TMPDIR });
    return [before, after];
  },
};
