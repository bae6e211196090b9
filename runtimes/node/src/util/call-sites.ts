import { validateNumber } from "../errors";

const MOST_FRAMES = 200;

/** The stack above `callee`, as the engine's objects. */
export function framesAbove(callee: (...args: never[]) => unknown, count: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_: unknown, sites: unknown) => sites, stackTraceLimit: count });
  try {
    const holder = { stack: [] };
    Error.captureStackTrace(holder, callee);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

export function getCallSites(given: unknown = 10): object[] {
  const count = typeof given === "object" ? 10 : given;
  validateNumber(count, "frameCount", 1, MOST_FRAMES);
  return framesAbove(getCallSites, count).map((site) => ({
    functionName: site.getFunctionName() ?? "",
    scriptName: site.getFileName() ?? "",
    lineNumber: site.getLineNumber(),
    columnNumber: site.getColumnNumber(),
    column: site.getColumnNumber(),
  }));
}
