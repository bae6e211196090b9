// Every program is missing. That is the failure which tools provide for, and it arrives as it does in Node.

import { Buffer } from "node:buffer";
import EventEmitter from "node:events";
import { Readable, Writable } from "node:stream";
import { codedError, invalidArgType, invalidArgValue, validateString } from "../errors";
import { toPath } from "../fs/arguments";
import { ENOENT } from "../fs/failures";
import { defer, nextTick } from "../loop";
import { refuse } from "../refusals";

const SHELL = "/bin/sh";
const STANDARD_STREAMS = [0, 1, 2];

interface Options {
  shell?: boolean | string;
  stdio?: string | unknown[];
  encoding?: string;
  silent?: boolean;
  execPath?: string;
}

interface Command {
  file: string;
  args: string[];
  options: Options;
  /** What the log names. The arguments stay out of it, as they may hold secrets. */
  program: string;
}

type Finished = (error: Error, stdout: string | Buffer, stderr: string | Buffer) => void;

function toCommand(file: unknown, rest: unknown[]): Command {
  validateString(file, "file");
  if (file === "") throw invalidArgValue("file", file, "cannot be empty");
  const [first, second] = rest.filter((each) => typeof each !== "function");
  if (first !== undefined && typeof first !== "object") throw invalidArgType("args", "object", first);
  const args = Array.isArray(first) ? (first as string[]) : [];
  const options = ((Array.isArray(first) ? second : (first ?? second)) ?? {}) as Options;
  if (!options.shell) return { file, args, options, program: file };
  const program = file.split(/\s+/).find((word) => word && !word.includes("=")) ?? SHELL;
  return {
    file: options.shell === true ? SHELL : options.shell,
    args: ["-c", [file, ...args].join(" ")],
    options,
    program,
  };
}

function inShell(command: unknown, options: unknown): [string, Options[]] {
  validateString(command, "command");
  const given = (typeof options === "object" ? options : undefined) as Options | undefined;
  return [command, [{ ...given, shell: typeof given?.shell === "string" ? given.shell : true }]];
}

function missing({ file, args, program }: Command, call: string): Error {
  refuse(`starting the program '${program}'`);
  const syscall = `${call} ${file}`;
  return Object.assign(new Error(`${syscall} ENOENT`), {
    errno: ENOENT,
    code: "ENOENT",
    syscall,
    path: file,
    spawnargs: args,
  });
}

function pipeFor(descriptor: number, { stdio = "pipe" }: Options): Readable | Writable | null {
  const wanted = (Array.isArray(stdio) ? stdio[descriptor] : stdio) ?? "pipe";
  if (wanted !== "pipe" && wanted !== "overlapped") return null;
  return descriptor === 0
    ? new Writable({ write: (_chunk, _encoding, done) => done() })
    : Readable.from([], { objectMode: false });
}

class ChildProcess extends EventEmitter {
  connected = false;
  signalCode = null;
  exitCode: number | null = null;
  killed = false;
  pid = undefined;
  spawnfile: string | null = null;
  spawnargs: string[] = [];
  stdin: Writable | null = null;
  stdout: Readable | null = null;
  stderr: Readable | null = null;
  stdio: (Readable | Writable | null)[] = [];

  kill(): boolean {
    return false;
  }

  ref(): void {}

  unref(): void {}
}

function start(command: Command): ChildProcess {
  const child = new ChildProcess();
  const error = missing(command, "spawn");
  const stdio = STANDARD_STREAMS.map((descriptor) => pipeFor(descriptor, command.options));
  const [stdin, stdout, stderr] = stdio;
  Object.assign(child, {
    spawnfile: command.file,
    spawnargs: [command.file, ...command.args],
    stdin,
    stdout,
    stderr,
    stdio,
  });
  nextTick(() => {
    child.exitCode = ENOENT;
    child.stdin?.destroy();
    child.stdout?.resume();
    child.stderr?.resume();
    defer(() => child.emit("close", ENOENT, null));
    child.emit("error", error);
  });
  return child;
}

function spawn(file: unknown, ...rest: unknown[]): ChildProcess {
  return start(toCommand(file, rest));
}

function execFile(file: unknown, ...rest: unknown[]): ChildProcess {
  const command = toCommand(file, rest);
  const { encoding = "utf8" } = command.options;
  const nothing = () => (Buffer.isEncoding(encoding) ? "" : Buffer.alloc(0));
  const finished = rest.find((each) => typeof each === "function") as Finished | undefined;
  const cmd = command.options.shell ? command.args[1] : [command.file, ...command.args].join(" ");
  return start({ ...command, options: {} }).on("error", (error: Error) =>
    finished?.(Object.assign(error, { cmd }), nothing(), nothing()),
  );
}

function exec(command: unknown, options?: unknown, finished?: unknown): ChildProcess {
  const [file, rest] = inShell(command, options);
  return execFile(file, ...rest, typeof options === "function" ? options : finished);
}

for (const run of [exec, execFile]) {
  const value = (command: unknown, ...rest: unknown[]) => {
    const { promise, reject } = Promise.withResolvers();
    const finished: Finished = (error, stdout, stderr) => reject(Object.assign(error, { stdout, stderr }));
    return Object.assign(promise, { child: run(command, ...rest, finished) });
  };
  Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value });
}

function fork(modulePath: unknown, ...rest: unknown[]): ChildProcess {
  const { file, args, options } = toCommand(toPath(modulePath, "modulePath"), rest);
  const stdio = options.stdio ?? (options.silent ? "pipe" : "inherit");
  const child = spawn(options.execPath ?? process.execPath, [file, ...args], { stdio });
  const send = (...given: unknown[]) => {
    const sent = given.find((each) => typeof each === "function") as ((error: Error) => void) | undefined;
    if (sent) nextTick(sent, codedError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
    return false;
  };
  return Object.assign(child, { send, disconnect() {} });
}

function spawnSync(file: unknown, ...rest: unknown[]) {
  const error = missing(toCommand(file, rest), "spawnSync");
  return { error, status: null, signal: null, output: null, pid: 0, stdout: undefined, stderr: undefined };
}

function execFileSync(file: unknown, ...rest: unknown[]): never {
  const result = spawnSync(file, ...rest);
  throw Object.assign(result.error, result);
}

function execSync(command: unknown, options?: unknown): never {
  const [file, rest] = inShell(command, options);
  return execFileSync(file, ...rest);
}

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
