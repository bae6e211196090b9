// Declarations as Anna's manifest. Plain JavaScript has no compiler to check them, so this does.

import { checkValue, TYPES } from "./arguments.js";
import { toWire } from "./wire.js";

/**
 * @import * as api from "./api.js"
 * @import { Json } from "./wire.js"
 */

const EXECUTA_KEYS = "name version description displayName capabilities credentials extra tools";
const CREDENTIAL_KEYS = "name description displayName required sensitive default";
const TOOL_KEYS = "name description timeout parameters run";
const PARAMETER_KEYS = "name type description required default enum items";

/** The key of the `initialize` result for the capabilities whose keys take no options. */
const HANDSHAKE_KEYS = {
  "llm.sample": "sampling",
  "llm.embed": "embeddings",
  "llm.image": "image",
  "llm.image.edit": "image.edit",
  "llm.video": "video",
  "llm.music": "music",
  "llm.audio.speak": "audio.speak",
  "llm.audio.transcribe": "audio.transcribe",
  "web.search": "web",
  "web.fetch": "web",
  "web.image_search": "web",
  "web.image_fetch": "web",
  "host.upload": "upload",
};

/** @type {typeof api.tool} */
export function tool(declared) {
  describeTool(declared);
  return declared;
}

/** @param {api.Executa} executa @returns {Json} */
export function describe(executa) {
  return within("serve", () => {
    checkFields(executa, EXECUTA_KEYS, ["name", "version", "description"]);
    const { extra, capabilities = [], credentials = [], tools, ...identity } = executa;
    ensure(Array.isArray(tools) && tools.length > 0, "`tools` must list at least one tool");
    return {
      ...extra,
      ...toWire({ ...identity, displayName: identity.displayName ?? identity.name }),
      host_capabilities: capabilities,
      // Newer Agents read this instead of the capability.
      ...(capabilities.includes("aps.scope.user.write") && { storage: { scopes: { user: "rw" } } }),
      credentials: credentials.map(describeCredential),
      tools: distinct(tools.map(describeTool)),
    };
  });
}

/** @param {api.Credential} declared */
function describeCredential(declared) {
  checkFields(declared, CREDENTIAL_KEYS, ["name"]);
  const { required = true, sensitive = true } = declared;
  return toWire({ ...declared, required, sensitive });
}

/** @param {api.AnyTool} declared @returns {Json} */
function describeTool(declared) {
  return within(`tool \`${declared.name}\``, () => {
    checkFields(declared, TOOL_KEYS, ["name", "description"]);
    const { name, description, timeout, parameters = [], run } = declared;
    ensure(typeof run === "function", "`run` must be a function");
    ensure(Array.isArray(parameters), "`parameters` must be a list, not a JSON Schema");
    const wholeSeconds = timeout === undefined || (Number.isInteger(timeout) && timeout > 0);
    ensure(wholeSeconds, "`timeout` must be whole seconds, at least 1");
    return { name, description, timeout, parameters: distinct(parameters.map(describeParameter)) };
  });
}

/** @param {Json} declared @returns {Json} */
function describeParameter(declared) {
  return within(`parameter \`${declared.name}\``, () => {
    checkFields(declared, PARAMETER_KEYS, ["name", "description"]);
    const { type, items, enum: choices, default: fallback } = declared;
    const types = [...TYPES.keys()].join(", ");
    ensure(TYPES.has(type), `Anna has no type \`${type}\`; use one of ${types}`);
    if (type === "array") ensure(TYPES.has(items), `\`items\` must be one of ${types}`);
    else ensure(items === undefined, "only an array has `items`");
    if (choices !== undefined) {
      ensure(type !== "array" && type !== "object", `an ${type} cannot have an \`enum\``);
      ensure(Array.isArray(choices) && choices.length > 0, "`enum` must list at least one value");
      checkValue("enum", { type: "array", items: { type } }, choices);
    }
    const required = declared.required ?? fallback === undefined;
    ensure(typeof required === "boolean", "`required` must be true or false");
    const described = { ...declared, items: items && { type: items }, required };
    if (fallback !== undefined) {
      ensure(!required, "it cannot both be required and have a default");
      checkValue("default", described, fallback);
    }
    return described;
  });
}

/**
 * The answer to `initialize`. Anna's hosts differ in which of each pair of keys they read.
 * @param {Json} manifest
 * @param {unknown} offeredVersion
 */
export function handshake({ name, version, host_capabilities: declared }, offeredVersion) {
  /** @type {Json} */
  const keys = {};
  for (const [capability, key] of Object.entries(HANDSHAKE_KEYS)) {
    if (declared.includes(capability)) keys[key] = {};
  }
  // Anna's examples have the one key, and its pages the other.
  if (keys.embeddings) keys.embed = {};
  const stores = ["kv", "files"].filter((kind) => declared.includes(`aps.${kind}`));
  if (stores.length > 0) keys.storage = Object.fromEntries(stores.map((kind) => [kind, true]));
  const submodes = ["auto", "fixed"].filter((mode) => declared.includes(`llm.agent.${mode}`));
  if (submodes.length > 0) keys.agent = { submodes };
  return {
    protocolVersion: offeredVersion === "1.1" ? "1.1" : "2.0",
    serverInfo: { name, version },
    server_info: { name, version },
    capabilities: keys,
    client_capabilities: keys,
  };
}

/** @param {Json} declared @param {string} allowed @param {string[]} texts */
function checkFields(declared, allowed, texts) {
  const keys = allowed.split(" ");
  for (const key of Object.keys(declared)) {
    ensure(keys.includes(key), `\`${key}\` is not one of ${keys.join(", ")}`);
  }
  for (const key of texts) {
    ensure(typeof declared[key] === "string" && declared[key] !== "", `it needs a \`${key}\``);
  }
}

/** @param {Json[]} entries */
function distinct(entries) {
  const names = entries.map(({ name }) => name);
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  ensure(twice === undefined, `\`${twice}\` is declared twice`);
  return entries;
}

/** @param {boolean} condition @param {string} problem */
function ensure(condition, problem) {
  if (!condition) throw new TypeError(problem);
}

/** @param {string} place @param {() => Json} action */
function within(place, action) {
  try {
    return action();
  } catch (error) {
    throw new TypeError(`${place}: ${error instanceof Error ? error.message : error}`, {
      cause: error,
    });
  }
}
