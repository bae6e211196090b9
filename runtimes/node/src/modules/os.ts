// The sandbox as a machine: one processor, one user, and nothing of the host's.

import { Buffer } from "node:buffer";
import { memory } from "../native/memory";
import { dlopen, errno, priority, signals } from "../os/constants";
import { USER } from "../os/user";
import { unavailable } from "../unavailable";

const HOME = "/home";

const bare = <T extends object>(fields: T) => Object.assign(Object.create(null) as object, fields);

function tmpdir(): string {
  const { TMPDIR, TMP, TEMP } = process.env;
  return (TMPDIR || TMP || TEMP || "/tmp").replace(/(.)\/$/, "$1");
}

function userInfo(options?: { encoding?: string }) {
  const encode = (text: string) => (options?.encoding === "buffer" ? Buffer.from(text) : text);
  return bare({ uid: USER.id, gid: USER.id, username: encode(USER.name), homedir: encode(HOME), shell: null });
}

const facts = {
  arch: () => process.arch,
  availableParallelism: () => 1,
  endianness: () => "LE",
  freemem: () => memory.totalBytes() - memory.usedBytes(),
  homedir: () => process.env.HOME ?? HOME,
  hostname: () => "localhost",
  machine: () => "wasm32",
  platform: () => process.platform,
  release: () => "0.0.0",
  tmpdir,
  totalmem: () => memory.totalBytes(),
  type: () => "Linux",
  uptime: () => process.uptime(),
  version: () => "WASI 0.2",
};

// As in Node, `${os.hostname}` is the name too.
for (const fact of Object.values(facts)) Object.assign(fact, { [Symbol.toPrimitive]: () => fact() });

export default {
  ...facts,
  ...unavailable("os", ["setPriority"]),
  cpus: () => [{ model: "WebAssembly", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  getPriority: () => priority.PRIORITY_NORMAL,
  loadavg: () => [0, 0, 0],
  networkInterfaces: () => ({}),
  userInfo,
  constants: bare({
    UV_UDP_REUSEADDR: 4,
    dlopen: bare(dlopen),
    errno: bare(errno),
    signals: Object.freeze(bare(signals)),
    priority: bare(priority),
  }),
  EOL: "\n",
  devNull: "/dev/null",
};
