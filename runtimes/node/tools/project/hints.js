// What the author's own code says of its files, origins and variables, for `build` and its config.

import { posix } from "node:path";

import { PATH_FUNCTIONS, UNKNOWN, fold, fromFile } from "./folding.js";
import { dotted, eachChild, lastName, literal, nameOf } from "./syntax.js";

/** @typedef {import("./syntax.js").Node} Node */

const MAX_TEXT_LENGTH = 2000;
const TELLING_TEXT = /^http|^[a-z]+\/[\w.]+$|\.(json|wasm|toml|pub)$/;

/**
 * @param {import("acorn").Program} program @param {Map<string, Node[]>} assigned
 * @param {string[]} specifiers Those that the file loads, which are not assets.
 */
export function findHints(program, assigned, specifiers) {
  /** @type {Map<string, { up: number, down: string }>} */
  const places = new Map();
  const [texts, variables, packageTexts] = [new Set(), new Set(), new Set()];

  /** @param {{ up: number, down: string }} place */
  function notePlace({ up, down }) {
    const known = down.includes(UNKNOWN) ? down.replace(/[^/\0]*\0.*$/s, "") : down;
    const place = { up, down: known.replace(/\/$/, "") };
    places.set(`${up} ${place.down}`, place);
    notePackage(known);
  }

  /** @param {string} text */
  function notePackage(text) {
    const name = /(?:^|\/)node_modules\/((?:@[\w.-]+\/)?[\w.-]+)/.exec(text)?.[1];
    if (name) packageTexts.add(name);
  }

  /** @param {string} text @param {boolean} isInPath */
  function noteText(text, isInPath) {
    if (text.length > MAX_TEXT_LENGTH) return;
    if (TELLING_TEXT.test(text)) texts.add(text);
    notePackage(text);
    if (isInPath || !text.startsWith("../") || specifiers.includes(text)) return;
    const parts = posix.normalize(text).split("/");
    const climbs = parts.lastIndexOf("..") + 1;
    notePlace({ up: climbs + 1, down: parts.slice(climbs).join("/") });
  }

  /** @param {Node} node @param {boolean} isInPath */
  function visit(node, isInPath) {
    if (!isInPath && mayBePath(node)) {
      const found = fold(node, assigned).flatMap((value) => fromFile(value) ?? []);
      found.forEach(notePlace);
      isInPath = found.length > 0;
    }
    const text = node.type === "TemplateLiteral" ? node.quasis[0]?.value.cooked : literal(node);
    if (text) noteText(text, isInPath);
    if (node.type === "MemberExpression" && isEnvironment(node.object)) {
      variables.add(lastName(node));
    }
    if (node.type === "VariableDeclarator" && node.id.type === "ObjectPattern") {
      for (const item of node.init && isEnvironment(node.init) ? node.id.properties : []) {
        if (item.type === "Property" && !item.computed) variables.add(nameOf(item.key));
      }
    }
    eachChild(node, (child) => visit(child, isInPath));
  }

  visit(program, false);
  variables.delete("?");
  return {
    paths: [...places.values()],
    texts: /** @type {string[]} */ ([...texts]),
    variables: /** @type {string[]} */ ([...variables]),
    /** Those whose files it names by their paths. */
    packages: /** @type {string[]} */ ([...packageTexts]),
  };
}

/** @param {Node} node */
const isEnvironment = (node) => /^(\w*process\w*(\.default)?\.)env$/.test(dotted(node));

/** @param {Node} node */
function mayBePath(node) {
  if ("callee" in node) return lastName(node.callee) in PATH_FUNCTIONS;
  return node.type === "TemplateLiteral" || node.type === "BinaryExpression";
}
