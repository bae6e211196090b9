// Errors as V8 makes them.

import { jsonFault } from "../stack/json-faults";
import { installTraces } from "../stack/traces";

installTraces();

const parseJson = JSON.parse;

const { parse } = {
  parse(value: unknown, reviver: Parameters<typeof parseJson>[1]): unknown {
    const text = typeof value === "string" ? value : `${value}`;
    try {
      return parseJson(text, reviver);
    } catch (error) {
      const message = error instanceof SyntaxError ? jsonFault(text) : undefined;
      if (message === undefined) throw error;
      const reworded = new SyntaxError(message);
      Error.captureStackTrace(reworded, parse);
      throw reworded;
    }
  },
};
JSON.parse = parse;
