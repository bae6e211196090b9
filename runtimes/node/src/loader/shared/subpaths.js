// The `exports` and `imports` maps of a package.json.

/**
 * @typedef {string | null | { [key: string]: Target }} Choice
 * @typedef {Choice | Choice[]} Target
 */

/** @param {string} code @param {string} message */
export const resolutionError = (code, message) => Object.assign(new Error(message), { code });

/**
 * `exports` with its short forms spelled out.
 * @param {Target} exports @returns {{ [key: string]: Target }}
 */
export function subpathsOf(exports) {
  const isMap = typeof exports === "object" && exports !== null && !Array.isArray(exports);
  return isMap && Object.keys(exports)[0]?.startsWith(".") ? exports : { ".": exports };
}

/**
 * What the map gives for `key`, if anything.
 * @param {{ [key: string]: Target }} map @param {string} key @param {string[]} conditions
 */
export function lookUp(map, key, conditions) {
  if (Object.hasOwn(map, key)) return choose(map[key], conditions) ?? undefined;
  let best;
  for (const pattern of Object.keys(map)) {
    const star = pattern.indexOf("*");
    if (star < 0 || key.length < pattern.length) continue;
    const [head, tail] = [pattern.slice(0, star), pattern.slice(star + 1)];
    if (!key.startsWith(head) || !key.endsWith(tail)) continue;
    if (!best || (star - best.star || pattern.length - best.pattern.length) > 0) {
      best = { pattern, star, middle: key.slice(star, key.length - tail.length) };
    }
  }
  return best && choose(map[best.pattern], conditions)?.split("*").join(best.middle);
}

/**
 * Null means that the package forbids the path, and undefined that no condition matched.
 * @param {Target | undefined} target @param {string[]} conditions
 * @returns {string | null | undefined}
 */
function choose(target, conditions) {
  if (typeof target !== "object" || target === null) return target;
  if (Array.isArray(target)) {
    return target.map((option) => choose(option, conditions)).find((found) => found);
  }
  for (const [condition, option] of Object.entries(target)) {
    const found = conditions.includes(condition) ? choose(option, conditions) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}
