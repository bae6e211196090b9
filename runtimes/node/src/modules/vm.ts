import { codedError, describeType, invalidArgType, validateObject, validateString, validateUint32 } from "../errors";
import { vm as native } from "../native/vm";
import { refuse } from "../refusals";
import { Context } from "../vm/context";

interface Options {
  filename?: string;
  lineOffset?: number;
  timeout?: number;
  parsingContext?: object;
  contextExtensions?: object[];
}
type OptionsOrName = Options | string;

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
  DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
});

const contexts = new WeakMap<object, Context>();

function optionsOf(options: OptionsOrName = {}): Options {
  if (typeof options === "string") return { filename: options };
  validateObject(options, "options");
  return options;
}

function isContext(object: unknown): boolean {
  if (Object(object) !== object) throw invalidArgType("object", "object", object);
  return contexts.has(object as object);
}

function createContext(object: unknown = {}): object {
  const sandbox = (object === constants.DONT_CONTEXTIFY ? {} : object) as Record<PropertyKey, unknown>;
  if (!isContext(sandbox)) contexts.set(sandbox, new Context(sandbox));
  return sandbox;
}

function contextOf(object: object): Context {
  if (isContext(object)) return contexts.get(object)!;
  const message = `The "contextifiedObject" argument must be an vm.Context. Received ${describeType(object)}`;
  throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
}

function within(timeout: number | undefined, work: () => unknown): unknown {
  if (timeout === undefined) return work();
  validateUint32(timeout, "options.timeout", true);
  const end = performance.now() + timeout;
  let result;
  const wasStopped = native.runUntil(
    () => void (result = work()),
    () => performance.now() > end,
  );
  if (!wasStopped) return result;
  throw codedError(Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", `Script execution timed out after ${timeout}ms`);
}

class Script {
  readonly #text: string;
  readonly #filename: string;

  constructor(code: unknown, options?: OptionsOrName) {
    const { filename = "evalmachine.<anonymous>", lineOffset = 0 } = optionsOf(options);
    validateString(filename, "options.filename");
    this.#text = "\n".repeat(Math.max(0, lineOffset)) + `${code}`.replace(/^#!/, "//");
    this.#filename = filename;
    native.runScript(this.#text, filename, true);
  }

  runInThisContext(options?: OptionsOrName): unknown {
    return within(optionsOf(options).timeout, () => native.runScript(this.#text, this.#filename));
  }

  runInContext(object: object, options?: OptionsOrName): unknown {
    const context = contextOf(object);
    return within(optionsOf(options).timeout, () => context.run(this.#text, this.#filename));
  }

  runInNewContext(object?: object, options?: OptionsOrName): unknown {
    return this.runInContext(createContext(object), options);
  }

  createCachedData(): never {
    throw refuse("V8's code cache");
  }
}

function compileFunction(code: string, parameters: string[] = [], options: Options = {}): unknown {
  validateString(code, "code");
  const { filename = "", parsingContext, contextExtensions = [] } = optionsOf(options);
  const scopes = contextExtensions.map((_, index) => `with (this[${index}]) `).join("");
  const text = `(function () { ${scopes}return function (${parameters.join(", ")}) {${code}\n}; })`;
  const make = parsingContext ? contextOf(parsingContext).run(text, filename) : native.runScript(text, filename);
  return (make as () => unknown).call(contextExtensions);
}

export default {
  Script,
  constants,
  compileFunction,
  createContext,
  isContext,
  createScript: (code: string, options?: OptionsOrName) => new Script(code, options),
  runInThisContext: (code: string, options?: OptionsOrName) => new Script(code, options).runInThisContext(options),
  runInContext: (code: string, object: object, options?: OptionsOrName) =>
    new Script(code, options).runInContext(object, options),
  runInNewContext: (code: string, object?: object, options?: OptionsOrName) =>
    new Script(code, options).runInNewContext(object, options),
  measureMemory: () => Promise.reject(refuse("vm.measureMemory")),
};
