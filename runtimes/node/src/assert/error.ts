import { validateObject } from "../errors";
import { CUSTOM, type InspectOptions } from "../inspect/options";
import { inspect } from "../util/inspect";
import { describeFailure } from "./messages";

export interface Failure {
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  message?: unknown;
  /** The stack starts above this function. */
  stackStartFn?: (...args: never[]) => unknown;
}

export class AssertionError extends Error {
  generatedMessage: boolean;
  code = "ERR_ASSERTION";
  actual: unknown;
  expected: unknown;
  operator: string | undefined;
  diff = "simple";

  constructor(failure: Failure) {
    validateObject(failure, "options");
    const { actual, expected, operator, message, stackStartFn } = failure;
    super(describeFailure(actual, expected, String(operator), message));
    [this.generatedMessage, this.actual, this.expected, this.operator] = [!message, actual, expected, operator];
    // The stack keeps the name that the error has when the stack is first read.
    Object.defineProperty(this, "name", { value: `AssertionError [${this.code}]`, writable: true, configurable: true });
    if (stackStartFn) Error.captureStackTrace(this, stackStartFn);
    void this.stack;
    this.name = "AssertionError";
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message shows the values already. */
  [CUSTOM](_depth: number, options: InspectOptions): string {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

/** Throws the program's message if that is an Error. `generated` stands in where the program gave none. */
export function raise(failure: Failure, generated?: () => string | undefined): never {
  if (failure.message instanceof Error) throw failure.message;
  if (!generated || (failure.message !== undefined && failure.message !== null)) throw new AssertionError(failure);
  throw Object.assign(new AssertionError({ ...failure, message: generated() }), { generatedMessage: true });
}
