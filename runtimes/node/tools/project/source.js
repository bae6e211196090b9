// Reads one file: decides its format, removes its types, and finds what the trace needs to know.
// Only a file that has changed gets here.

import { SourceMap, createRequire } from "node:module";

import { getLineInfo, parse } from "acorn";

import { COMMONJS_VARIABLES } from "../../src/loader/shared/format.js";
import { extension, isInPackage } from "../../src/loader/shared/paths.js";
import { localeNeeds } from "../locales.js";
import { findHints } from "./hints.js";
import { findLoads } from "./loads.js";
import { findSites } from "./sites.js";

/**
 * @typedef {object} Source
 * @property {string} [stamp]
 * @property {string} text As JavaScript. Empty once it is compiled.
 * @property {{ name: string, bytes: Uint8Array, isText: boolean }} [compiled]
 * @property {{ line: number, message: string }} [fault] A syntax error.
 * @property {boolean} isModule
 * @property {true} [wasModule]
 * @property {boolean} awaits
 * @property {boolean} usesLocation
 * @property {boolean} namesAddon Some string ends as an addon's name does.
 * @property {boolean} computesAddon It loads one by a computed path, and not under `try`.
 * @property {(import("./loads.js").Load & { line: number })[]} loads
 * @property {string[]} prefixes
 * @property {string[]} locales
 * @property {boolean} readsLastMatch
 * @property {{ exports: string[], reexports: string[] }} [commonJs]
 * @property {ReturnType<typeof findHints>} [hints]
 * @property {import("../../src/loader/shared/format.js").Notes} notes
 *
 * @typedef {object} Setting What else decides how a file is read.
 * @property {string | undefined} type Of its package.json.
 * @property {object | undefined} compilerOptions Of its tsconfig.json.
 */

/** A larger file is generated, and its sites would cost more than they tell. */
/** `RegExp.$1` and its like, which the engine lacks. */
const LAST_MATCH = /\bRegExp\s*(?:\[|\.\s*(?:\$[1-9_]|input|last(?:Match|Paren)|(?:left|right)Context)\b)/;
const MAX_LENGTH_WITH_SITES = 200_000;
/** @type {Record<string, import("esbuild").Loader>} */
const LOADERS = { ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx", ".jsx": "jsx" };

const require = createRequire(import.meta.url);

/** @param {string} path @param {string} text @param {Setting} setting @returns {Promise<Source>} */
export async function readSource(path, text, setting) {
  const ending = extension(path);
  const mustBeModule = ending[1] === "m" || (setting.type === "module" && ending[1] !== "c");
  const loader = LOADERS[ending];
  /** @param {"cjs"} [format] */
  const convert = async (format) => {
    const { code, map } = await transform(text, loader ?? "js", format, setting);
    return analyse(code, mustBeModule && !format, JSON.parse(map));
  };
  try {
    const file = loader ? await convert() : await analyseOrConvert(text, mustBeModule, convert);
    // As under tsx, such a file has `require` and `__dirname` although it is written with `import`.
    const { awaits, usesMeta, usesCommonJs, testsForCommonJs } = file.found;
    const wantsCommonJs = !mustBeModule && (loader || (usesCommonJs && !testsForCommonJs && !isInPackage(path)));
    if (file.isModule && wantsCommonJs && !awaits && !usesMeta && !redeclares(file.program)) {
      return { ...describe(await convert("cjs"), !isInPackage(path)), wasModule: true };
    }
    return describe(file, !isInPackage(path));
  } catch (error) {
    const fault = faultOf(error);
    const source = describe(analyse("", mustBeModule), false);
    const message = JSON.stringify(`${fault.message} (line ${fault.line})`);
    return { ...source, fault, text: `throw new SyntaxError(${message});` };
  }
}

/**
 * A bundler takes some syntax that Node does not, such as `assert { type: "json" }`.
 * @param {string} text @param {boolean} mustBeModule @param {() => Promise<File>} convert
 */
async function analyseOrConvert(text, mustBeModule, convert) {
  try {
    return analyse(text, mustBeModule);
  } catch (error) {
    return convert().catch((other) => Promise.reject(other.errors ? other : error));
  }
}

/**
 * @param {string} text @param {import("esbuild").Loader} loader @param {"cjs" | undefined} format
 * @param {Setting} setting
 */
function transform(text, loader, format, { compilerOptions }) {
  /** @type {import("esbuild")} */
  const esbuild = require("esbuild");
  return esbuild.transform(text, {
    loader,
    ...(format && { format, platform: "node" }),
    target: "node22",
    supported: { "import-assertions": false },
    charset: "utf8",
    sourcemap: "external",
    sourcesContent: false,
    tsconfigRaw: { compilerOptions: compilerOptions ?? {} },
  });
}

/**
 * @typedef {ReturnType<typeof analyse>} File
 * @param {string} text @param {boolean} mustBeModule
 * @param {import("node:module").SourceMapPayload} [map]
 */
export function analyse(text, mustBeModule, map) {
  const program = (mustBeModule ? undefined : asCommonJs(text)) ?? parseAs(text, "module");
  const isModule = program.sourceType === "module";
  return { text, map, program, isModule, found: findLoads(program) };
}

/** @param {string} text @param {"module" | "commonjs"} sourceType */
const parseAs = (text, sourceType) => parse(text, { ecmaVersion: "latest", sourceType });

/** @param {string} text */
function asCommonJs(text) {
  try {
    const program = parseAs(text, "commonjs");
    return redeclares(program) ? undefined : program;
  } catch {
    return undefined;
  }
}

/** Only an ES module may have its own `const require`. @param {import("acorn").Program} program */
const redeclares = ({ body }) =>
  body.some(
    (node) =>
      node.type === "VariableDeclaration" &&
      node.kind !== "var" &&
      node.declarations.some(({ id }) => "name" in id && COMMONJS_VARIABLES.includes(id.name)),
  );

/** @param {File} file @param {boolean} isOwn @returns {Source} */
export function describe({ text, map, program, isModule, found }, isOwn) {
  const origins = map && new SourceMap(map);
  /** @param {number} offset */
  const lineOf = (offset) => {
    const { line, column } = getLineInfo(text, offset);
    const origin = origins?.findEntry(line - 1, column);
    return origin && "originalLine" in origin ? origin.originalLine + 1 : line;
  };
  const specifiers = found.loads.map((load) => load.specifier);
  const hasSites = isOwn && text.length <= MAX_LENGTH_WITH_SITES;
  return {
    text,
    isModule,
    awaits: found.awaits,
    usesLocation: found.usesLocation,
    namesAddon: found.namesAddon,
    computesAddon: found.computesAddon,
    loads: found.loads.map((load) => ({ ...load, line: lineOf(load.offset) })),
    prefixes: [...new Set(found.prefixes)],
    locales: localeNeeds(text, isOwn),
    readsLastMatch: LAST_MATCH.test(text),
    ...(!isModule && { commonJs: exportsOf(text) }),
    ...(isOwn && { hints: findHints(program, found.variables, specifiers) }),
    notes: {
      ...(map && { mappings: map.mappings }),
      ...(hasSites && { sites: findSites(program, text) }),
    },
  };
}

/** The names that Node finds in a CommonJS file, by Node's own lexer. @param {string} text */
function exportsOf(text) {
  try {
    const { exports, reexports } = require("cjs-module-lexer").parse(text);
    return { exports, reexports };
  } catch {
    return { exports: [], reexports: [] };
  }
}

/** @param {unknown} error From esbuild or acorn. */
function faultOf(error) {
  const { errors, loc, message } = Object(error);
  if (errors?.[0]) return { line: errors[0].location?.line ?? 1, message: errors[0].text };
  if (loc) return { line: loc.line, message: message.replace(/ \(\d+:\d+\)$/, "") };
  throw error;
}
