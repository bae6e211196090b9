// Arguments, checked against a tool's entry in the manifest.

import { ArgumentError } from "./errors.js";
import { isObject } from "./wire.js";

/** @import { Json } from "./wire.js" */

/** @type {Map<string, (value: unknown) => boolean>} */
export const TYPES = new Map([
  ["string", (value) => typeof value === "string"],
  // Parsing has already rounded a larger one, and the tool would get a different number.
  ["integer", Number.isSafeInteger],
  ["number", Number.isFinite],
  ["boolean", (value) => typeof value === "boolean"],
  ["array", Array.isArray],
  ["object", isObject],
]);

/**
 * Returns the arguments with defaults filled, or throws an `ArgumentError`.
 * @param {Json} tool
 * @param {unknown} given
 */
export function checkArguments(tool, given) {
  if (!isObject(given)) throw new ArgumentError("arguments", "must be of type object");
  /** @type {Json[]} */
  const parameters = tool.parameters;
  let values = { ...given };
  for (const name of Object.keys(values)) {
    if (values[name] === null) delete values[name];
    else if (!parameters.some((parameter) => parameter.name === name)) {
      const known = parameters.map((parameter) => parameter.name).join(", ") || "none";
      throw new ArgumentError(name, `is not a parameter; \`${tool.name}\` takes ${known}`);
    }
  }
  for (const parameter of parameters) {
    const { name, default: usual } = parameter;
    if (Object.hasOwn(values, name)) checkValue(name, parameter, values[name]);
    else if (parameter.required) throw new ArgumentError(name, "is required");
    else if (usual !== undefined) {
      values = { ...values, [name]: typeof usual === "object" ? structuredClone(usual) : usual };
    }
  }
  return values;
}

/** @param {string} path @param {Json} schema @param {any} value */
export function checkValue(path, schema, value) {
  if (!TYPES.get(schema.type)?.(value)) {
    const tooLarge = schema.type === "integer" && Number.isInteger(value);
    const range = tooLarge ? `, within ±${Number.MAX_SAFE_INTEGER}` : "";
    throw new ArgumentError(path, `must be of type ${schema.type}${range}`);
  }
  if (schema.enum && !schema.enum.includes(value)) {
    throw new ArgumentError(path, `must be one of ${JSON.stringify(schema.enum)}`);
  }
  if (schema.items) {
    for (const [at, item] of value.entries()) checkValue(`${path}[${at}]`, schema.items, item);
  }
}
