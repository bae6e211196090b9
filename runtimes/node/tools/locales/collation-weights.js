// Works out the weights behind a collator's answers. A letter has a primary weight, an accent a secondary one, and case
// and other forms a tertiary one. Something like "ß" or "ø" is found to be several of those by comparing it with such
// sequences.

/** @typedef {{ primary: number, secondary: number, tertiary: number, isUpper?: boolean }} Weight */
/**
 * A letter or an accent, with one spelling for each tertiary weight that it can have.
 * @typedef {{ forms: string[], primary: number, secondary: number }} Unit
 */
/** @typedef {(a: string, b: string) => number} Compare */

/** Has no weight itself, and keeps its neighbours from being read as one letter. */
export const SEPARATOR = "\u034f";
const HIGHEST = "\uffff";
/**
 * Weights of accents and forms are even, which leaves room for those that fall between. Pinyin's tones fall below this.
 */
const NO_ACCENT = 64;
/** Above every letter's, as in native/collate.c. */
const TIE_PRIMARY = 1 << 20;
/** For marks that count only as a form, such as Arabic vowels. It is above every letter's. */
const LONE_TERTIARY = 1000;
const MAX_UNITS = 32;

/**
 * @param {string[]} sorted Characters and contractions, in the collator's order.
 * @param {Record<"base" | "accent" | "case" | "variant", Compare>} by
 * @param {Map<string, number>} gaps How many letters that are left out follow one.
 * @returns {Map<string, Weight[]>}
 */
export function weigh(sorted, by, gaps) {
  const [ignorable = [], ...families] = runs(["", ...sorted], by.base);
  const [silent = [], ...marks] = runs(ignorable, by.accent);
  /** @type {Map<string, Weight[]>} */
  const weights = new Map();
  for (const [rank, texts] of runs(silent, by.variant).entries()) {
    const found = rank === 0 ? [] : [{ primary: 0, secondary: 0, tertiary: LONE_TERTIARY + rank }];
    for (const text of texts.filter(Boolean)) weights.set(text, found);
  }

  /** @param {string[]} texts @param {number} primary @param {number} secondary @returns {Unit} */
  function addUnit(texts, primary, secondary) {
    const forms = runs(texts, by.variant).map((equals, rank) => {
      const isUpper = rank > 0 && by.case(first(equals), first(texts)) !== 0;
      for (const text of equals) weights.set(text, [{ primary, secondary, tertiary: 2 * rank + 2, isUpper }]);
      return first(equals);
    });
    return { forms, primary, secondary };
  }

  const accents = marks.map((texts, rank) => addUnit(texts, 0, NO_ACCENT + 2 * rank + 2));
  /** @type {Unit[]} */
  const letters = [];
  /** @type {[kinds: string[][], letter: Unit | undefined][]} */
  const composites = [];
  let primary = 1;
  for (const family of families) {
    const kinds = runs(family, by.accent);
    const previous = letters.at(-1);
    if (previous && by.base(first(family), spell([previous]) + HIGHEST) < 0) {
      composites.push([kinds, undefined]);
    } else {
      const plain = Math.max(
        0,
        kinds.findIndex((texts) => /^[a-z]$/.test(first(texts))),
      );
      for (const [rank, texts] of kinds.splice(0, plain).entries()) addUnit(texts, primary, rank + 1);
      letters.push(addUnit(first(kinds), primary, NO_ACCENT));
      primary += 1 + (gaps.get(first(family)) ?? 0);
      if (kinds.length > 1) composites.push([kinds.slice(1), letters.at(-1)]);
    }
  }

  for (const [position, [kinds, letter]] of composites.entries()) {
    const base = letter ? [letter] : findLetters(first(first(kinds)), letters, by.base);
    const tie = by.base(spell(base), first(first(kinds)))
      ? [{ primary: TIE_PRIMARY + position, secondary: NO_ACCENT, tertiary: 2 }]
      : [];
    for (const [kind, texts] of kinds.entries()) {
      const units = tie.length > 0 ? base : addAccents(first(texts), base, accents, by.accent, kind);
      const isExact = by.accent(spell(units), first(texts)) === 0;
      for (const [rank, equals] of runs(texts, by.variant).entries()) {
        const found = isExact
          ? findForms(first(equals), units, by, weights, rank)
          : ranked(first(equals), units, by.case, rank);
        for (const text of equals) weights.set(text, [...found, ...tie]);
      }
    }
  }
  return weights;
}

/** @param {string} text @param {Unit[]} letters @param {Compare} compare */
function findLetters(text, letters, compare) {
  /** @type {Unit[]} */
  const found = [];
  while (found.length < MAX_UNITS && compare(spell(found), text) < 0) {
    const start = spell(found);
    const next = letters[lastWhere(letters, (letter) => compare(start + first(letter.forms), text) <= 0)];
    if (!next) break;
    found.push(next);
    if (compare(spell(found) + HIGHEST, text) < 0) break;
  }
  return found;
}

/**
 * Where no accent is exactly the text's, the result has one just above the nearest, and `rank` settles ties.
 * @param {string} text @param {Unit[]} base @param {Unit[]} accents @param {Compare} compare @param {number} rank
 */
function addAccents(text, base, accents, compare, rank) {
  const units = [...base];
  const between = (/** @type {number} */ secondary) =>
    [secondary + 1, NO_ACCENT + 1 + rank].map((weight) => ({ forms: [""], primary: 0, secondary: weight }));
  for (let at = 1; at <= units.length && units.length < MAX_UNITS && compare(spell(units), text) !== 0; at++) {
    const fits = (/** @type {Unit[]} */ ...added) => compare(spell(units.toSpliced(at, 0, ...added)), text) <= 0;
    const accent = accents[lastWhere(accents, (candidate) => fits(candidate))];
    if (!accent) continue;
    if (fits(accent, ...accents.slice(-1))) return units.toSpliced(at, 0, ...between(accent.secondary));
    units.splice(at, 0, accent);
  }
  return compare(spell(units), text) === 0 ? units : [...units, ...between(NO_ACCENT)];
}

/**
 * @param {string} text @param {Unit[]} units @param {Record<"case" | "variant", Compare>} by
 * @param {Map<string, Weight[]>} weights @param {number} rank Among the texts that differ from it only in form.
 */
function findForms(text, units, by, weights, rank) {
  /** @type {Weight[]} */
  const found = [];
  let start = "";
  for (const [index, { forms }] of units.entries()) {
    const rest = units.slice(index + 1);
    const chosen = lastWhere(forms, (form) => by.variant(start + form + SEPARATOR + spell(rest), text) <= 0);
    start += (forms[chosen] ?? "") + SEPARATOR;
    const highest = start + rest.map((unit) => unit.forms.at(-1)).join(SEPARATOR);
    const weight = weights.get(forms[chosen] ?? "")?.[0];
    if (weight && by.variant(highest, text) >= 0) {
      found.push(weight);
      continue;
    }
    const guessed = ranked(text, units, by.case, rank).slice(index);
    return [...found, ...guessed.with(0, { ...first(guessed), tertiary: 2 * chosen + 3 })];
  }
  return found;
}

/** @param {string} text @param {Unit[]} units @param {Compare} compareCase @param {number} rank @returns {Weight[]} */
function ranked(text, units, compareCase, rank) {
  const isUpper = compareCase(text, spell(units)) > 0;
  return units.map(({ primary, secondary }) => ({ primary, secondary, tertiary: 2 * rank + 2, isUpper }));
}

/** @param {Unit[]} units */
function spell(units) {
  return units.map((unit) => first(unit.forms) + SEPARATOR).join("");
}

/**
 * Splits a sorted list where neighbours differ.
 * @param {string[]} texts @param {Compare} compare
 */
function runs(texts, compare) {
  /** @type {string[][]} */
  const found = [];
  for (const text of texts) {
    const last = found.at(-1);
    if (last && compare(first(last), text) === 0) last.push(text);
    else found.push([text]);
  }
  return found;
}

/**
 * The index of the last of the leading items that pass the test, or -1.
 * @template T @param {T[]} items @param {(item: T) => boolean} test
 */
export function lastWhere(items, test) {
  let [passed, end] = [0, items.length];
  while (passed < end) {
    const middle = (passed + end) >> 1;
    if (test(/** @type {T} */ (items[middle]))) passed = middle + 1;
    else end = middle;
  }
  return passed - 1;
}

/** @template T @param {T[]} items */
function first(items) {
  return /** @type {T} */ (items[0]);
}
