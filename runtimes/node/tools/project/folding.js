// Works out the strings that an expression may give, for paths that a program computes.

import { posix } from "node:path";

import { dotted, lastName, literal } from "./syntax.js";

/** @typedef {import("./syntax.js").Node} Node */

const MAX_VALUES = 32;
const MAX_STEPS = 500;

/** Stands for a part that only the running program knows. */
export const UNKNOWN = "\0";
/** The file's folder is folded as this many nameless ones, so that each climb stays visible. */
const DEPTH = 24;
const NAMELESS = "/\x01";
const FOLDER = NAMELESS.repeat(DEPTH);
const FILE = `${FOLDER}/\x02`;

/** @type {Record<string, string>} */
export const LOCATIONS = Object.setPrototypeOf(
  {
    __dirname: FOLDER,
    __filename: FILE,
    "import.meta.dirname": FOLDER,
    "import.meta.filename": FILE,
    "import.meta.url": FILE,
    "module.filename": FILE,
    "module.path": FOLDER,
  },
  null,
);

/** A file URL is folded as its path. @type {Record<string, (...parts: string[]) => string>} */
export const PATH_FUNCTIONS = Object.setPrototypeOf(
  {
    join: posix.join,
    resolve: (/** @type {string[]} */ ...parts) => {
      const start = parts.findLastIndex((part) => part.startsWith("/"));
      return start < 0 ? UNKNOWN : posix.join(...parts.slice(start));
    },
    dirname: (path = UNKNOWN) => (path.endsWith(UNKNOWN) ? path : posix.dirname(path)),
    normalize: (path = UNKNOWN) => path,
    fileURLToPath: (url = UNKNOWN) => url,
    pathToFileURL: (path = UNKNOWN) => path,
    URL: (path = UNKNOWN, base = UNKNOWN) =>
      base.startsWith(NAMELESS) ? posix.join(base.replace(/[^/]*$/, ""), path) : UNKNOWN,
  },
  null,
);

/**
 * A folded path, as the folders to climb from the file and the way down from there.
 * @param {string} value
 */
export function fromFile(value) {
  if (!value.startsWith(NAMELESS) || value.includes("\x02")) return undefined;
  const parts = posix.normalize(value).split("/").slice(1);
  const kept = parts.lastIndexOf(NAMELESS.slice(1)) + 1;
  return { up: DEPTH - kept + 1, down: parts.slice(kept).join("/") };
}

/**
 * Scopes are ignored: a name has the values of every variable that is called so.
 * @param {Node} start @param {Map<string, Node[]>} variables
 */
export function fold(start, variables) {
  let steps = 0;
  /** @type {Set<string>} */
  const open = new Set();

  /** @param {(Node | null)[]} nodes */
  const anyOf = (nodes) => [...new Set(nodes.flatMap(values))].slice(0, MAX_VALUES);

  /** @param {Node[]} nodes @param {(...parts: string[]) => string} combine */
  function combined(nodes, combine) {
    /** @type {string[][]} */
    let lists = [[]];
    for (const options of nodes.map(values)) {
      lists = lists.flatMap((list) => options.map((part) => [...list, part])).slice(0, MAX_VALUES);
    }
    return lists.map((list) => combine(...list));
  }

  /** @param {string} name */
  function variable(name) {
    const nodes = variables.get(name);
    if (!nodes || open.has(name)) return [UNKNOWN];
    open.add(name);
    const found = anyOf(nodes);
    open.delete(name);
    return found;
  }

  /** @param {Node | null} node @returns {string[]} */
  function values(node) {
    if (!node || ++steps > MAX_STEPS) return [UNKNOWN];
    const known = literal(node) ?? LOCATIONS[dotted(node)];
    if (known !== undefined) return [known];
    switch (node.type) {
      case "Identifier":
        return variable(node.name);
      case "TemplateLiteral":
        return combined(node.expressions, (...parts) =>
          node.quasis.map(({ value }, index) => value.cooked + (parts[index] ?? "")).join(""),
        );
      case "BinaryExpression":
        if (node.operator !== "+") break;
        return combined([node.left, node.right], (left, right) => left + right);
      case "LogicalExpression":
        return anyOf([node.left, node.right]);
      case "ConditionalExpression":
        return anyOf([node.consequent, node.alternate]);
      case "ArrayExpression": // Stands for any of its items, as in a list of places to try.
        return node.elements.length > 0 ? anyOf(node.elements) : [UNKNOWN];
      case "MemberExpression":
        if (!node.computed && !["href", "pathname"].includes(lastName(node))) break;
        return values(node.object);
      case "CallExpression":
      case "NewExpression": {
        const name = lastName(node.callee);
        if (dotted(node.callee) === "require.resolve") return values(node.arguments[0] ?? null);
        if (PATH_FUNCTIONS[name]) return combined(node.arguments, PATH_FUNCTIONS[name]);
        const passesOn = ["find", "filter", "toString"].includes(name);
        if (passesOn && node.callee.type === "MemberExpression") return values(node.callee.object);
      }
    }
    return [UNKNOWN];
  }

  return values(start);
}
