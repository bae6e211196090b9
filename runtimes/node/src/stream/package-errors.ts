// Gives readable-stream Node 22's errors. Its files take the constructors as they load, so this comes before them.

import packageErrors from "readable-stream/lib/ours/errors.js";

import * as errors from "../errors";

const makers = {
  ERR_INVALID_ARG_TYPE: errors.invalidArgType,
  ERR_INVALID_ARG_VALUE: errors.invalidArgValue,
  ERR_INVALID_RETURN_VALUE: errors.invalidReturnValue,
  ERR_MISSING_ARGS: errors.missingArgs,
  ERR_OUT_OF_RANGE: errors.outOfRange,
  ERR_ILLEGAL_CONSTRUCTOR: errors.illegalConstructor,
  ERR_STREAM_UNABLE_TO_PIPE: () =>
    errors.codedError(Error, "ERR_STREAM_UNABLE_TO_PIPE", "Cannot pipe to a closed or destroyed stream"),
} as Record<string, (...args: unknown[]) => Error>;

// The package's messages are right, but it keeps `code` on the prototype.
for (const [code, Original] of Object.entries(packageErrors.codes)) {
  const Base = Original.prototype instanceof TypeError ? TypeError : Error;
  makers[code] ??= (...args) => errors.codedError(Base, code, new Original(...args).message);
}

for (const [code, make] of Object.entries(makers)) {
  packageErrors.codes[code] = function (...args: unknown[]) {
    if (code === "ERR_INVALID_ARG_TYPE" && args[0] === "chunk")
      args[1] = ["string", "Buffer", "TypedArray", "DataView"];
    return make(...args);
  } as never;
}
packageErrors.AbortError = errors.AbortError;
