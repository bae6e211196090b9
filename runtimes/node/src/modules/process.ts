import modules from "executa:modules";

import { chdir, cwd } from "../cwd";
import { validateFunction, validateString } from "../errors";
import { umask } from "../fs/permissions";
import { nextTick } from "../loop/tasks";
import { system } from "../native/system";
import { USER } from "../os/user";
import { emitter } from "../process/emitter";
import { env } from "../process/environment";
import { exiting } from "../process/exit";
import { capturing } from "../process/failures";
import { usage } from "../process/usage";
import { emitWarning } from "../process/warnings";
import { refuse } from "../refusals";
import { onStart } from "../start";

/** The release that the runtime is compared with. */
const VERSION = "22.22.3";
const EXEC_PATH = "/usr/bin/node";
/** Linux's range, without the numbers that mean something. */
const [FIRST_PID, LAST_PID] = [300, 2 ** 22];
/** The signals that end a program which has no listener for them, with their numbers. */
const FATAL_SIGNALS: Record<string, number> = {
  SIGHUP: 1,
  SIGINT: 2,
  SIGQUIT: 3,
  SIGABRT: 6,
  SIGKILL: 9,
  SIGUSR2: 12,
  SIGTERM: 15,
};
const STATUS_OF_SIGNAL = 128;

/** Streams need `process`, so they come after it. */
const streams = (): typeof import("../stdio/streams") => (loaded ??= require("../stdio/streams"));
let loaded: typeof import("../stdio/streams") | undefined;

const members = {
  title: "node",
  version: `v${VERSION}`,
  versions: { node: VERSION, quickjs: "0.18.0", brotli: "1.0.7", zlib: "1.3.1" },
  release: { name: "node", lts: "Jod" },
  platform: "linux",
  arch: "wasm32",
  features: { inspector: false, typescript: "transform", require_module: true },
  config: { variables: {} },
  allowedNodeEnvironmentFlags: new Set<string>(),
  env,
  /** The loader adds the script and its arguments. */
  argv: [EXEC_PATH],
  argv0: "node",
  execArgv: [],
  execPath: EXEC_PATH,
  pid: 0,
  ppid: 1,
  cwd,
  chdir,
  emitWarning,
  ...capturing,
  ...usage,

  get stdin() {
    return streams().stdin;
  },
  get stdout() {
    return streams().stdout;
  },
  get stderr() {
    return streams().stderr;
  },
  openStdin: () => streams().stdin.resume(),

  nextTick(callback: unknown, ...args: never[]): void {
    validateFunction(callback, "callback");
    nextTick(callback, ...args);
  },

  getuid: () => USER.id,
  geteuid: () => USER.id,
  getgid: () => USER.id,
  getegid: () => USER.id,
  getgroups: () => [USER.id],

  umask: (mask?: number | string) => umask(typeof mask === "string" ? parseInt(mask, 8) : mask),

  /** An instance sees no process but its own. */
  kill(pid: number, signal: string | number = "SIGTERM"): true {
    if (Number(pid) !== process.pid)
      throw Object.assign(new Error("kill ESRCH"), { errno: -3, code: "ESRCH", syscall: "kill" });
    const name = Object.keys(FATAL_SIGNALS).find((key) => FATAL_SIGNALS[key] === signal) ?? String(signal);
    const number = FATAL_SIGNALS[name];
    if (name !== "SIGKILL" && emitter.listenerCount(name) > 0) setImmediate(() => emitter.emit(name, name, number));
    else if (number) system.exit(STATUS_OF_SIGNAL + number);
    return true;
  },
  abort: () => members.kill(process.pid, "SIGABRT"),

  getBuiltinModule(id: unknown): unknown {
    validateString(id, "id");
    const name = id.replace(/^node:/, "");
    return Object.hasOwn(modules, name) ? modules[name]?.() : undefined;
  },

  loadEnvFile(path = ".env"): void {
    const text: string = require("node:fs").readFileSync(path, "utf8");
    for (const [name, value] of Object.entries(require("node:util").parseEnv(text))) env[name] ??= value as string;
  },

  /** Stack traces always follow source maps. */
  setSourceMapsEnabled(): void {},

  binding(name: string): never {
    throw refuse(`process.binding(${JSON.stringify(name)})`);
  },
  dlopen(): never {
    throw refuse("native addons", "", "ERR_DLOPEN_DISABLED");
  },
};

Object.defineProperties(emitter, Object.getOwnPropertyDescriptors(members));
Object.defineProperties(emitter, Object.getOwnPropertyDescriptors(exiting));
const process = emitter as unknown as NodeJS.Process;

// Programs name their temporary files and locks after it, and instances share folders.
onStart(() => Object.assign(process, { pid: FIRST_PID + Math.floor(system.random() * (LAST_PID - FIRST_PID)) }));

export default process;
