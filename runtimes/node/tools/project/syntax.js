// Helpers over the syntax tree.

/** @typedef {import("acorn").AnyNode} Node */

/** @param {Node} node @param {(child: Node) => void} visit In the order of the source. */
export function eachChild(node, visit) {
  for (const key in node) {
    const value = Reflect.get(node, key);
    if (typeof value !== "object" || value === null) continue;
    if (Array.isArray(value)) for (const item of value) item && visit(item);
    else if (typeof value.type === "string") visit(value);
  }
}

/**
 * @param {Node} node
 * @returns {node is import("acorn").FunctionExpression | import("acorn").ArrowFunctionExpression | import("acorn").FunctionDeclaration}
 */
export const isFunction = (node) => node.type.includes("Function");

/** The value of a string literal. @param {Node | null | undefined} node */
export function literal(node) {
  if (node?.type === "Literal" && typeof node.value === "string") return node.value;
  const isPlain = node?.type === "TemplateLiteral" && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** The name of a variable, or of a key that may be quoted. @param {Node} node */
export const nameOf = (node) => (node.type === "Identifier" ? node.name : literal(node));

/**
 * "a.b.c" for that expression, with "?" for a part that is not a name.
 * @param {Node} node @returns {string}
 */
export function dotted(node) {
  switch (node.type) {
    case "Identifier":
      return node.name;
    case "MetaProperty":
      return `${node.meta.name}.${node.property.name}`;
    case "MemberExpression":
      return `${dotted(node.object)}.${(node.computed ? literal : nameOf)(node.property) ?? "?"}`;
    case "SequenceExpression": // Compilers call an import as (0, a.b)().
      return dotted(node.expressions.at(-1) ?? node);
    default:
      return "?";
  }
}

/** "c" for `a.b.c`. @param {Node} node */
export const lastName = (node) => dotted(node).replace(/^.*\./, "");

/** Whether `child` is a name that refers to no variable. @param {Node} child @param {Node} parent */
export function isLabel(child, parent) {
  if ("computed" in parent && parent.computed) return false;
  return ("property" in parent && parent.property === child) || ("key" in parent && parent.key === child);
}
