// What a file loads, and how surely.

import { LOCATIONS, UNKNOWN, fold, fromFile } from "./folding.js";
import { Need } from "./need.js";
import { dotted, eachChild, isFunction, isLabel, lastName, literal, nameOf } from "./syntax.js";

/**
 * @typedef {import("./syntax.js").Node} Node
 * @typedef {object} Load
 * @property {string} specifier
 * @property {"require" | "import"} kind
 * @property {number} need
 * @property {number} offset
 * @property {boolean} [isComputed]
 * @property {boolean} [onlyResolves] The program wants the path, so it may read what is near it.
 * @property {string[]} [names] What it imports by name.
 * @typedef {Omit<Load, "specifier"> & { argument: Node }} Call
 */

/** Bundlers rename `require`. */
const REQUIRE = /^(_*require\d*|(module|require\.main|module\.parent)\.require)$/;
const BRANCHES = /^(If|Switch)Statement$|^(Conditional|Logical)Expression$|^CatchClause$/;

/** @param {import("acorn").Program} program */
export function findLoads(program) {
  const found = {
    /** @type {Load[]} */
    loads: [],
    /** What is known of the start of each computed specifier. @type {string[]} */
    prefixes: [],
    /** What is assigned to each name. @type {Map<string, Node[]>} */
    variables: new Map(),
    usesLocation: false,
    usesCommonJs: false,
    testsForCommonJs: false,
    usesMeta: false,
    namesAddon: false,
    computesAddon: false,
    awaits: false,
  };
  /** @type {Call[]} */
  const calls = [];
  /** What `createRequire` made, by name. @type {Map<string, Node>} */
  const madeRequires = new Map();

  /** @param {Node} node */
  const makesRequire = (node) => node.type === "CallExpression" && /createRequire\w*$/.test(lastName(node.callee));
  /** @param {Node} node */
  const isRequire = (node) => REQUIRE.test(dotted(node)) || madeRequires.has(dotted(node)) || makesRequire(node);

  /** Whether a `require` resolves from some other file. @param {Node} callee */
  function startsElsewhere(callee) {
    const maker = madeRequires.get(dotted(callee)) ?? callee;
    if (maker.type !== "CallExpression") return /main|parent/.test(dotted(callee));
    return !maker.arguments[0] || fold(maker.arguments[0], found.variables)[0] !== LOCATIONS.__filename;
  }

  /** @param {Node | undefined} name @param {Node | null | undefined} value */
  function assign(name, value) {
    if (name?.type !== "Identifier" || !value) return;
    if (makesRequire(value)) madeRequires.set(name.name, value);
    const values = found.variables.get(name.name);
    if (values) values.push(value);
    else found.variables.set(name.name, [value]);
  }

  /** @param {import("acorn").CallExpression} node @param {number} need */
  function noteCall({ callee, arguments: [argument], start: offset }, need) {
    if (!argument) return;
    if (isRequire(callee)) calls.push({ argument, kind: "require", need, offset, isComputed: startsElsewhere(callee) });
    if (callee.type !== "MemberExpression" || lastName(callee) !== "resolve") return;
    const isMeta = callee.object.type === "MetaProperty";
    if (!isMeta && !isRequire(callee.object)) return;
    const kind = isMeta ? "import" : "require";
    calls.push({ argument, kind, need: Need.optional, offset, onlyResolves: true });
  }

  /** @param {import("acorn").Identifier} node @param {Node} parent */
  function noteName(node, parent) {
    if (isLabel(node, parent)) return;
    found.usesLocation ||= node.name in LOCATIONS;
    if (/^(require|__dirname|__filename)$/.test(node.name)) {
      found[parent.type === "UnaryExpression" ? "testsForCommonJs" : "usesCommonJs"] = true;
    }
    if (node.name !== "require") return;
    const isPassedOn =
      (parent.type === "VariableDeclarator" && parent.init === node) ||
      (parent.type === "CallExpression" && parent.callee !== node) ||
      /^(Property|(Assignment|Conditional|Logical)Expression|ReturnStatement)$/.test(parent.type);
    if (isPassedOn) found.prefixes.push("");
  }

  /** @param {Node} node @param {Node} parent @param {number} need @param {Scope} scope */
  function visit(node, parent, need, scope) {
    switch (node.type) {
      case "Identifier":
        return noteName(node, parent);
      case "Literal":
      case "TemplateElement": {
        const text = node.type === "Literal" ? node.value : node.value.raw;
        found.namesAddon ||= typeof text === "string" && text.endsWith(".node");
        return;
      }
      case "ImportDeclaration":
      case "ExportNamedDeclaration":
      case "ExportAllDeclaration":
        if (node.source) return void found.loads.push(declared(node, String(node.source.value)));
        break;
      case "ImportExpression":
        calls.push({ argument: node.source, kind: "import", need, offset: node.start });
        break;
      case "CallExpression":
        noteCall(node, scope.hidesRequire ? Need.optional : need);
        if (handlesRejection(node)) need = Need.optional;
        // Its usual argument is no sign of assets.
        if (!makesRequire(node) || dotted(node.arguments[0] ?? node) !== "import.meta.url") break;
        found.usesMeta = true;
        return;
      case "MetaProperty":
        found.usesMeta ||= node.meta.name === "import";
        found.usesLocation ||= node.meta.name === "import";
        return;
      case "VariableDeclarator":
        assign(node.id, node.init);
        break;
      case "AssignmentExpression":
      case "AssignmentPattern":
        assign(node.left, node.right);
        break;
      case "ForOfStatement":
        if (node.left.type === "VariableDeclaration") assign(node.left.declarations[0]?.id, node.right);
        found.awaits ||= node.await && scope.isTop;
        break;
      case "AwaitExpression":
        found.awaits ||= scope.isTop;
        break;
      default:
        if (BRANCHES.test(node.type)) need = Math.min(need, Need.conditional);
        if (!isFunction(node)) break;
        if (!("callee" in parent && parent.callee === node)) need = Math.min(need, Need.lazy);
        for (const parameter of node.params) assign(parameter, node); // Which folds to the unknown.
        scope = {
          isTop: false,
          hidesRequire: scope.hidesRequire || node.params.some((name) => REQUIRE.test(dotted(name))),
        };
    }
    const guarded = node.type === "TryStatement" && node.handler ? node.block : undefined;
    eachChild(node, (child) => visit(child, node, child === guarded ? Need.optional : need, scope));
  }

  /** @typedef {{ isTop: boolean, hidesRequire: boolean }} Scope */
  visit(program, program, Need.certain, { isTop: true, hidesRequire: false });

  for (const { argument, ...call } of calls) {
    const specifier = literal(argument);
    if (specifier !== undefined && !call.isComputed) {
      found.loads.push({ ...call, specifier });
      continue;
    }
    const values = fold(argument, found.variables);
    const need = values.length > 1 || call.isComputed ? Need.optional : call.need;
    for (const value of values) {
      const place = fromFile(value);
      const whole = place ? `./${"../".repeat(place.up - 1)}${place.down}` : value;
      const [prefix = ""] = whole.split(UNKNOWN);
      found.prefixes.push(prefix);
      found.computesAddon ||= call.need > Need.optional && whole.endsWith(".node");
      if (prefix === whole && whole) found.loads.push({ ...call, need, specifier: whole, isComputed: true });
    }
  }
  return found;
}

/** As in `import("x").catch(…)`. @param {import("acorn").CallExpression} call */
function handlesRejection({ callee, arguments: handlers }) {
  const name = callee.type === "MemberExpression" && lastName(callee);
  if (name !== "catch" && (name !== "then" || handlers.length < 2)) return false;
  /** @type {Node} */
  let first = callee;
  while ("object" in first || "callee" in first) first = "object" in first ? first.object : first.callee;
  return first.type === "ImportExpression";
}

/**
 * @param {import("acorn").ImportDeclaration | import("acorn").ExportNamedDeclaration | import("acorn").ExportAllDeclaration} node
 * @param {string} specifier @returns {Load}
 */
function declared(node, specifier) {
  const names = ("specifiers" in node ? node.specifiers : []).flatMap((item) => {
    if (item.type === "ImportSpecifier") return nameOf(item.imported) ?? [];
    return item.type === "ExportSpecifier" ? (nameOf(item.local) ?? []) : [];
  });
  return { specifier, kind: "import", need: Need.certain, offset: node.start, names };
}
