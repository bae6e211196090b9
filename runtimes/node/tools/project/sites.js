// The expressions that V8 names in "x is not a function" and its like. The engine names
// none, and reports only where it last read a name.

import { position } from "../../src/loader/shared/format.js";
import { eachChild, isFunction, literal, nameOf } from "./syntax.js";

/**
 * @typedef {import("./syntax.js").Node} Node
 * @typedef {import("../../src/loader/shared/format.js").Site} Site
 */

/** Calling one of these never fails for want of a function. */
const SURE_CALLEES =
  /^(require|String|Number|Boolean|(Type|Range)?Error|Map|Set|Date|Promise|parseInt|parseFloat|setTimeout|JSON\.(parse|stringify)|Object\.(keys|values|entries|assign)|Array\.(from|isArray)|Math\.(min|max|round|floor|ceil|abs)|Promise\.(all|resolve|reject)|console\.(log|error|warn)|process\.std(out|err)\.write)$/;

/** @param {import("acorn").Program} program @param {string} text */
export function findSites(program, text) {
  const positionOf = positionsIn(text);
  /** @type {Site[]} */
  const sites = [];
  const functions = new Set(program.body.flatMap(declaredFunctions));
  let lastRead = 0;
  /** The start of the function, or the end of its last pattern. */
  let lastEvaluated = 0;
  let loopHeadEnd = 0;

  /** @param {Site[0]} kind @param {Node} subject @param {Node} whole @param {number} from */
  function add(kind, subject, whole, from) {
    const name = spelled(subject);
    if (kind !== "iterate" && (functions.has(name) || SURE_CALLEES.test(name))) return;
    sites.push([kind, positionOf(from), positionOf(whole.end), name]);
  }

  /**
   * The engine takes a pattern apart before it has read any name of that statement.
   * @param {import("acorn").ObjectPattern} pattern @param {Node} parent
   */
  function addPattern({ properties: [first], start }, parent) {
    const source = parent.type === "VariableDeclarator" ? parent.init : undefined;
    if (source && spelled(source) === "require(...)") return;
    const isNamed = first?.type === "Property" && !first.computed && (source || isFunction(parent));
    const subject = isNamed ? `property '${nameOf(first.key)}' of '${source ? spelled(source) : "undefined"}'` : "";
    // The pattern of a loop is taken apart after what the loop reads.
    const end = parent.type === "VariableDeclarator" && !source ? loopHeadEnd : start;
    sites.push(["destructure", positionOf(lastEvaluated), positionOf(end) + 1, subject]);
  }

  /** @param {Node} node @param {Node} parent */
  function visit(node, parent) {
    if (node.type === "Identifier") lastRead = node.start;
    if (node.type === "ForOfStatement") loopHeadEnd = node.right.end;
    if (node.type === "ObjectPattern") addPattern(node, parent);
    if (node.type === "CallExpression" || node.type === "NewExpression") {
      visit(node.callee, node);
      const readsName = node.type === "CallExpression" && !("object" in node.callee && node.callee.computed);
      let from = readsName ? lastRead : node.start;
      for (const argument of node.arguments) {
        const before = lastRead;
        visit(argument, node);
        if (lastRead !== before && !isFunction(argument) && argument.type !== "ObjectExpression") {
          from = argument.start;
        }
      }
      if (node.callee.type !== "Super") {
        add(node.type === "NewExpression" ? "new" : "call", node.callee, node, from);
      }
    } else {
      const outer = lastEvaluated;
      if (isFunction(node))
        lastEvaluated = /Property|Declarator|Definition/.test(parent.type) ? parent.start : node.start;
      eachChild(node, (child) => visit(child, node));
      if (isFunction(node)) lastEvaluated = outer;
      else if (node.type === "VariableDeclarator" && node.id.type === "ObjectPattern" && lastRead > node.id.end)
        lastEvaluated = node.id.end;
    }
    if (parent.type === "ForOfStatement" && parent.right === node) {
      add("iterate", node, node, node.start);
    }
    if (node.type === "SpreadElement" && parent.type === "ArrayExpression") {
      add("iterate", node.argument, node, node.start);
    }
  }

  visit(program, program);
  return sites;
}

/** @param {Node} node @returns {string[]} */
function declaredFunctions(node) {
  if (node.type === "ExportNamedDeclaration" && node.declaration) {
    return declaredFunctions(node.declaration);
  }
  if (node.type === "FunctionDeclaration") return node.id ? [node.id.name] : [];
  if (node.type !== "VariableDeclaration" || node.kind !== "const") return [];
  return node.declarations.flatMap(({ id, init }) => (init && isFunction(init) ? spelled(id) : []));
}

/** As V8 prints an expression. @param {Node} node @returns {string} */
function spelled(node) {
  switch (node.type) {
    case "Identifier":
      return node.name;
    case "PrivateIdentifier":
      return `#${node.name}`;
    case "ThisExpression":
      return "this";
    case "Literal":
      return JSON.stringify(node.regex || node.bigint ? node.raw : node.value);
    case "ChainExpression":
      return spelled(node.expression);
    case "SequenceExpression":
      return `(${node.expressions.map(spelled).join(" , ")})`;
    case "LogicalExpression":
      return `(${spelled(node.left)} ${node.operator} ${spelled(node.right)})`;
    case "ArrayExpression":
      return `[${node.elements.map((item) => (item ? spelled(item) : ""))}]`;
    case "CallExpression":
      return `${spelled(node.callee)}(...)`;
    case "MemberExpression": {
      const key = node.computed ? literal(node.property) : spelled(node.property);
      const object = spelled(node.object) + (node.optional ? "?" : "");
      if (key !== undefined) return `${object}.${key}`;
      return `${object}${node.optional ? "." : ""}[${spelled(node.property)}]`;
    }
    default:
      return "(intermediate value)";
  }
}

/** The engine counts columns in bytes. @param {string} text */
function positionsIn(text) {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return (/** @type {number} */ offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return position(low + 1, Buffer.byteLength(text.slice(starts[low], offset)) + 1);
  };
}
