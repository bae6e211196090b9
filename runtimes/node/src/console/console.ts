import { codedError, validateArray, validateInteger, validateObject, validateOneOf } from "../errors";
import { formatList } from "../util/format";
import { inspect, type InspectOptions } from "../util/inspect";
import { renderTable } from "./table";

const GROUP_INDENTATION = 2;
const MOST_GROUP_INDENTATION = 1000;

type Output = NodeJS.WritableStream & { isTTY?: boolean };

interface Options {
  stdout: Output;
  stderr?: Output;
  colorMode?: boolean | "auto";
  inspectOptions?: InspectOptions;
  groupIndentation?: number;
}

export interface Outputs {
  _stdout: Output;
  _stderr: Output;
}

function duration(ms: number): string {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(3)}s`;
  const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
  const seconds = ((ms % 60_000) / 1000).toFixed(3).padStart(6, "0");
  return hours > 0
    ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds} (h:mm:ss.mmm)`
    : `${minutes}:${seconds} (m:ss.mmm)`;
}

/** Gives `self` its methods, bound to it as in Node. Some call `self.log`, so that they follow a program that replaces it. */
export function addMethods<Self extends Outputs>(
  self: Self,
  options: InspectOptions | undefined,
  groupIndentation = GROUP_INDENTATION,
) {
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  let indent = "";

  function print(output: Output, text: string): void {
    output.write(`${indent === "" ? text : indent + text.replaceAll("\n", `\n${indent}`)}\n`);
  }

  function logTime(caller: string, label: string, data: unknown[]): void {
    const start = starts.get(label);
    if (start === undefined) process.emitWarning(`No such label '${label}' for console.${caller}()`);
    else console.log("%s: %s", label, duration(performance.now() - start), ...data);
  }

  function group(...label: unknown[]): void {
    if (label.length > 0) console.log(...label);
    indent += " ".repeat(groupIndentation);
  }

  const methods = {
    log: (...args: unknown[]) => print(self._stdout, formatList(options, args)),
    info: (...args: unknown[]) => print(self._stdout, formatList(options, args)),
    debug: (...args: unknown[]) => print(self._stdout, formatList(options, args)),
    warn: (...args: unknown[]) => print(self._stderr, formatList(options, args)),
    error: (...args: unknown[]) => print(self._stderr, formatList(options, args)),
    dir: (value: unknown, own?: InspectOptions) =>
      print(self._stdout, inspect(value, { customInspect: false, ...options, ...own })),
    time(label: unknown = "default") {
      if (starts.has(`${label}`)) process.emitWarning(`Label '${label}' already exists for console.time()`);
      else starts.set(`${label}`, performance.now());
    },
    timeEnd(label: unknown = "default") {
      logTime("timeEnd", `${label}`, []);
      starts.delete(`${label}`);
    },
    timeLog: (label: unknown = "default", ...data: unknown[]) => logTime("timeLog", `${label}`, data),
    trace(...args: unknown[]) {
      const holder = { name: "Trace", message: formatList(options, args), stack: "" };
      Error.captureStackTrace(holder, methods.trace);
      console.error(holder.stack);
    },
    assert(condition: unknown, ...args: unknown[]) {
      if (condition) return;
      if (typeof args[0] === "string") console.warn(`Assertion failed: ${args[0]}`, ...args.slice(1));
      else console.warn("Assertion failed", ...args);
    },
    clear() {
      if (self._stdout.isTTY) self._stdout.write("\x1b[1;1H\x1b[0J");
    },
    count(label: unknown = "default") {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      console.log(`${label}: ${count}`);
    },
    countReset(label: unknown = "default") {
      if (!counts.delete(`${label}`)) process.emitWarning(`Count for '${label}' does not exist`);
    },
    group,
    groupEnd() {
      indent = indent.slice(groupIndentation);
    },
    table(data: unknown, properties?: string[]) {
      if (properties !== undefined) validateArray(properties, "properties");
      console.log(typeof data === "object" && data !== null ? renderTable(data, properties, options) : data);
    },
    dirxml: (...args: unknown[]) => print(self._stdout, formatList(options, args)),
    groupCollapsed: group,
  };
  const console: Self & {
    log(...args: unknown[]): void;
    warn(...args: unknown[]): void;
    error(...args: unknown[]): void;
  } = Object.assign(self, methods);
  return console;
}

function checkOutput(output: Output | undefined, name: string): void {
  if (typeof output?.write !== "function")
    throw codedError(
      TypeError,
      "ERR_CONSOLE_WRITABLE_STREAM",
      `Console expects a writable stream instance for ${name}`,
    );
}

// A function and not a class, as it may be called without `new`.
export function Console(this: Outputs | undefined, first: Options | Output, second?: Output): Outputs {
  const options = !first || "write" in first ? { stdout: first, stderr: second } : first;
  const { stdout, stderr = stdout, colorMode = "auto", inspectOptions, groupIndentation }: Options = options;
  checkOutput(stdout, "stdout");
  checkOutput(stderr, "stderr");
  validateOneOf(colorMode, "colorMode", ["auto", true, false]);
  if (inspectOptions !== undefined) validateObject(inspectOptions, "options.inspectOptions");
  if (groupIndentation !== undefined) validateInteger(groupIndentation, "groupIndentation", 0, MOST_GROUP_INDENTATION);
  const self: Outputs = this instanceof Console ? this! : Object.create(Console.prototype);
  const hidden = { writable: true, configurable: true };
  Object.defineProperties(self, { _stdout: { value: stdout, ...hidden }, _stderr: { value: stderr, ...hidden } });
  const colors = colorMode === "auto" ? stdout.isTTY : colorMode;
  const overridden = Object.getPrototypeOf(self) as Record<string, unknown>;
  addMethods(self, colors ? { colors: true, ...inspectOptions } : inspectOptions, groupIndentation);
  // A subclass's methods come first.
  for (const name of Object.keys(self))
    if (typeof overridden[name] === "function") Reflect.set(self, name, overridden[name].bind(self));
  return self;
}
