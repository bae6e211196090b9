// The C sources that packages carry, and that are compiled into the runtime.

/**
 * @typedef {object} Library
 * @property {string} folder Within `node_modules`. Our C includes its headers as "NAME/FILE".
 * @property {string[]} sources Within `folder`. They are compiled one by one.
 * @property {string[]} flags
 */

/** @type {Record<string, Library>} */
export const LIBRARIES = {};
