// The engine has no Unicode tables, and refuses patterns such as /\p{L}/u, which many
// packages use. The build turns those literals into calls of `RegExp`, and lists the
// characters of each property that the program mentions.

/** A property, another escape, or the start or end of a class. */
const TOKEN = /\\[pP]\{[^}]*\}|\\.|\[|\]/gs;

/** @param {Record<string, string>} properties Each escape, with its ranges as a class spells them. */
export function supportUnicodeProperties(properties) {
  if (Object.keys(properties).length === 0) return;

  /** @param {unknown[]} args The arguments of `RegExp`. */
  const expand = ([pattern, flags]) => {
    if (typeof pattern !== "string" || !/[uv]/.test(String(flags ?? ""))) return [pattern, flags];
    const classesNest = String(flags).includes("v");
    let inClass = false;
    const expanded = pattern.replace(TOKEN, (token) => {
      if (token.length === 1) inClass = token === "[";
      const ranges = properties[token];
      if (ranges === undefined) return token;
      return inClass && !classesNest ? ranges : `[${ranges}]`;
    });
    return [expanded, flags];
  };
  globalThis.RegExp = new Proxy(RegExp, {
    apply: (target, self, args) => Reflect.apply(target, self, expand(args)),
    construct: (target, args, subclass) => Reflect.construct(target, expand(args), subclass),
  });
  // Packages tell a pattern from other objects by its constructor.
  RegExp.prototype.constructor = RegExp;
}
