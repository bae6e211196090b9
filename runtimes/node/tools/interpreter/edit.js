// The engine is adapted as Binaryen's text, which the lock file keeps the same.

/**
 * An edit that finds nothing to change is an error.
 * @param {string} text @param {RegExp} pattern @param {string | ((found: string) => string)} replacement
 */
export function edit(text, pattern, replacement) {
  const edited = text.replace(pattern, /** @type {string} */ (replacement));
  if (edited === text) throw new Error(`the module has nothing like ${pattern}`);
  return edited;
}
