/** Write an Anna Executa: declare each tool with `tool`, then call `serve`. */

import type { Context } from "./services.js";

export type * from "./services.js";

interface Types {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
  array: unknown[];
  object: Record<string, unknown>;
}

export type ParameterType = keyof Types;

interface Declared<Type extends ParameterType, Value> {
  name: string;
  type: Type;
  description: string;
  /** True unless there is a `default`. */
  required?: boolean;
  default?: Value;
}

type Scalar = "string" | "integer" | "number" | "boolean";

export type Parameter =
  | { [T in Scalar]: Declared<T, Types[T]> & { enum?: readonly Types[T][] } }[Scalar]
  | { [T in ParameterType]: Declared<"array", readonly Types[T][]> & { items: T } }[ParameterType]
  | Declared<"object", Types["object"]>;

type ValueOf<P extends Parameter> = P extends { enum: readonly (infer Choice)[] }
  ? Choice
  : P extends { items: infer Item extends ParameterType }
    ? Types[Item][]
    : Types[P["type"]];

type Absent<P> = P extends { default: unknown } ? never : P extends { required: false } ? P : never;

/** What a tool with these parameters receives, checked and with defaults filled. */
export type Arguments<List extends readonly Parameter[]> = {
  [P in Exclude<List[number], Absent<List[number]>> as P["name"]]: ValueOf<P>;
} & { [P in Absent<List[number]> as P["name"]]?: ValueOf<P> };

export interface Tool<List extends readonly Parameter[] = readonly Parameter[]> {
  name: string;
  description: string;
  /** In whole seconds. */
  timeout?: number;
  parameters?: List;
  /** Returns the result. One that is not an object reaches the caller as `{value}`. */
  run: (args: Arguments<List>, context: Context) => unknown;
}

/** A tool with any parameters. */
export type AnyTool = Omit<Tool, "run"> & { run: (args: never, context: Context) => unknown };

/** A secret or setting that the user gives Anna, and a call finds in `context.credentials`. */
export interface Credential {
  name: string;
  description?: string;
  displayName?: string;
  /** True by default. */
  required?: boolean;
  /** True by default. */
  sensitive?: boolean;
  default?: string;
}

export type Capability =
  | `aps.${"kv" | "files" | "scope.admin"}`
  | `aps.scope.${"app" | "tool" | "user"}.${"read" | "write"}`
  | `llm.${"sample" | "complete" | "embed" | "agent.auto" | "agent.fixed"}`
  | `llm.${"image" | "image.edit" | "video" | "music" | "audio.speak" | "audio.transcribe"}`
  | `web.${"search" | "fetch" | "image_search" | "image_fetch"}`
  | "host.upload";

export interface Executa {
  name: string;
  version: string;
  description: string;
  displayName?: string;
  /** The services of Anna's that the tools use. */
  capabilities?: readonly Capability[];
  credentials?: readonly Credential[];
  /** Further fields of the manifest, such as `author` or `license`. */
  extra?: Record<string, unknown>;
  tools: readonly AnyTool[];
}

/** Declares a tool. Throws a `TypeError` if Anna's manifest cannot describe it. */
export function tool<const List extends readonly Parameter[] = []>(tool: Tool<List>): Tool<List>;

/** Serves on stdin and stdout until stdin closes. Meanwhile `console` writes to stderr. */
export function serve(executa: Executa): Promise<void>;

/** An expected failure, such as "no such city". The caller gets `success: false`. */
export class ToolError extends Error {
  constructor(message: string, details?: Record<string, unknown>);
  readonly details: Record<string, unknown> | undefined;
}

/** Refuses an argument. The caller gets error -32602, which names the parameter. */
export class ArgumentError extends Error {
  constructor(parameter: string, problem: string);
  readonly parameter: string;
}

/** Anna's error for a reverse call. Left uncaught, it is an expected failure. */
export class AnnaError extends Error {
  constructor(code: number, message: string, data?: unknown);
  readonly code: number;
  /** The symbolic name, such as `STORAGE_NOT_GRANTED`, if Anna gave one. */
  readonly errorCode: string | undefined;
  readonly data: unknown;
}
