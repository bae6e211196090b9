// What the build writes for the loader.

/** In the tree `code`. */
export const INDEX_FILE = "program.json";
/** In the trees `code` and `packages`: the bytecode of every file, each followed by its notes. */
export const PACK_FILE = "bytecode.bin";

export const COMMONJS_VARIABLES = ["exports", "require", "module", "__filename", "__dirname"];
/** Stands before the first line of a CommonJS file. */
export const COMMONJS_HEAD = `(function (${COMMONJS_VARIABLES.join(", ")}) { `;

/** The text that the engine compiles. @param {string} text @param {boolean} isModule */
export function forEngine(text, isModule) {
  const code = text.replace(/^\uFEFF/, "").replace(/^#!/, "//");
  return isModule ? code : `${COMMONJS_HEAD}${code}\n})`;
}

/**
 * Paths are relative to /app. A file's path is also its name in the engine.
 * @typedef {object} Index
 * @property {string} project The project's own folder.
 * @property {string} entry
 * @property {boolean} readsLastMatch
 * @property {string[]} preload
 * @property {string[]} arguments
 * @property {Unit[]} units
 * @property {Record<string, string>} links
 * @property {Record<string, string[]>} named What ES modules import by name from each built-in or JSON file.
 * @property {string[]} packageFolders The outermost node_modules folders, which the tree `packages` holds.
 *
 * @typedef {object} Unit A compiled file.
 * @property {string} path
 * @property {number} at Its offset in the pack of its tree.
 * @property {number} size
 * @property {number} [notes] The size of its `Notes`, as JSON.
 * @property {true} [isModule]
 * @property {true} [wasModule] It is written as an ES module, and was compiled to CommonJS.
 * @property {true} [isMapped] Its notes have a source map.
 * @property {true} [isText] The engine refused it, so it is packed as text and fails when it is loaded.
 * @property {true} [awaits] It has a top-level await.
 * @property {string[]} [names] Of CommonJS: what an ES module can import from it.
 * @property {Record<string, number | string>} [require] For each specifier, a unit's number or a path.
 * @property {Record<string, number | string>} [import]
 *
 * @typedef {object} Notes What only an error needs.
 * @property {string} [mappings] Of a source map.
 * @property {string[]} [sources] Of a bundle's source map.
 * @property {Site[]} [sites]
 *
 * @typedef {[kind: "call" | "new" | "iterate" | "destructure", from: number, to: number, text: string]} Site
 * An expression that V8 would name in a message, and the positions that the engine may report for it.
 */

/** @param {number} line @param {number} column */
export const position = (line, column) => line * 100_000 + column;
