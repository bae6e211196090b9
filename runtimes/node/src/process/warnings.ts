import { invalidArgType } from "../errors";
import { nextTick } from "../loop/tasks";
import { io } from "../native/io";
import { emitter } from "./emitter";

type Warning = Error & { code?: string; detail?: string };

interface Options {
  type?: string;
  code?: string;
  detail?: string;
}

export function emitWarning(warning: unknown, type?: string | Options, code?: unknown): void {
  const options: Options = typeof type === "object" ? { ...type } : {};
  if (typeof type === "string") options.type = type;
  if (typeof code === "string") options.code = code;

  if (typeof warning === "string") {
    const { type: name = "Warning", ...details } = options;
    warning = Object.assign(new Error(warning), { name }, details);
  }
  if (!(warning instanceof Error)) throw invalidArgType("warning", ["Error", "string"], warning);
  if (warning.name === "DeprecationWarning" && Reflect.get(emitter, "noDeprecation")) return;
  nextTick(() => emitter.emit("warning", warning));
}

emitter.on("warning", ({ name, message, code, detail }: Warning) => {
  const heading = `(node:${process.pid}) ${code ? `[${code}] ` : ""}${name}: ${message}`;
  io.writeStandard(2, `${heading}\n${detail ? `${detail}\n` : ""}`);
});
