// Sort orders, as the tables that native/collate.c describes: one for most of Unicode, and for each locale what differs
// from it.

import { SEPARATOR, lastWhere, weigh } from "./collation-weights.js";
import { LETTERS } from "./common.js";

/** @import { Weight } from "./collation-weights.js" */
/** @typedef {{ sorted: string[], weights: Map<string, Weight[]>, lastPunctuation: number }} Order */

const [UPPER_FIRST, ACCENTS_BACKWARDS, IGNORES_PUNCTUATION] = [1, 2, 4];
const [UPPER, DIGIT] = [1 << 15, 1 << 14];
const HAS_ENTRIES = 2 ** 31;
/** English changes nothing. */
const ROOT_LOCALE = "en";
/**
 * Stretches of rare letters that are at least this long are left out of the work on a locale that keeps their order.
 */
const LEAST_STRETCH = 8;
/** Those of Unicode that have characters. */
const PLANES = [0, 1, 2, 3, 14];
/** Their first characters are read otherwise than alone. */
const PINYIN_WORDS = ["重庆", "沈阳", "藏文"];
const FIRST_RARE = "\u3400";

/** @type {{ characters: string[], sequences: string[] } | undefined} */
let repertoire;
/** @type {Order | undefined} */
let root;
/** @type {string[][] | undefined} */
let stretches;

/**
 * @param {string} [locale] None for the table that the others build on.
 * @param {string} [type] Such as `phonebk`, or `default` or `search`.
 */
export function collation(locale, type) {
  repertoire ??= findRepertoire();
  root ??= orderOf(ROOT_LOCALE, {}, repertoire.characters, new Map());
  if (!locale) return encode(root.weights, [], root, 0);

  /** @type {Intl.CollatorOptions} */
  const options = type === "search" ? { usage: type } : type === "default" ? {} : Object({ collation: type });
  const collator = new Intl.Collator(locale, options);
  const { caseFirst, ignorePunctuation } = collator.resolvedOptions();
  const isBackwards = collator.compare("côte", "coté") < 0;
  const flags =
    (caseFirst === "upper" ? UPPER_FIRST : 0) |
    (isBackwards ? ACCENTS_BACKWARDS : 0) |
    (ignorePunctuation ? IGNORES_PUNCTUATION : 0);
  const { texts, gaps } = thin((stretches ??= stretchesOf(root)), collator.compare);
  const order = orderOf(isBackwards ? ROOT_LOCALE : locale, options, texts, gaps);
  const shifts = shiftsBetween(root, order, texts);
  return encode(changes(root, order, shifts), shifts, order, flags);
}

/**
 * Text is decomposed before it is compared, so a composed letter counts only as a sequence that a locale may read as
 * one.
 */
function findRepertoire() {
  const points = PLANES.flatMap((plane) => Array.from({ length: 1 << 16 }, (_, low) => (plane << 16) + low));
  const all = points.map((point) => String.fromCodePoint(point)).filter((text) => /[^\p{Cn}\p{Co}\p{Cs}]/u.test(text));
  const within = (/** @type {RegExp} */ pattern) => all.filter((text) => pattern.test(text));
  const pairs = (/** @type {string[]} */ starts, /** @type {string[]} */ ends) =>
    starts.flatMap((start) => ends.map((end) => start + end));
  const doubled = pairs(LETTERS, LETTERS).flatMap((pair) => [pair, pair[0] + pair]);
  const latin = [...doubled, "dzs", "ddzs", "dž", "l·"].flatMap((text) => [
    text,
    text.toUpperCase(),
    text[0]?.toUpperCase() + text.slice(1),
  ]);
  const composed = within(/[^가-힣]/u).filter((text) => text.normalize("NFD") !== text);
  const [indic, block] = [within(/[\u0900-\u0dff]/), (/** @type {string} */ text) => text.charCodeAt(0) >> 7];
  const sequences = [
    ...composed,
    ...latin,
    ...PINYIN_WORDS,
    ...pairs(within(/[ぁ-ゖァ-ヺｦ-ﾝ]/), [..."ーゝゞヽヾｰ"]),
    ...pairs(within(/[เ-ไ]/), within(/[ก-ฮ]/)),
    ...pairs(within(/[ເ-ໄ]/), within(/[ກ-ຮ]/)),
    ...indic.flatMap((letter) =>
      pairs(
        [letter],
        indic.filter((mark) => /\p{Mn}/u.test(mark) && block(mark) === block(letter)),
      ),
    ),
  ].map((text) => text.normalize("NFD"));
  return {
    characters: all.filter((text) => text.normalize("NFD") === text),
    sequences: [...new Set(sequences)].filter((text) => [...text].length > 1),
  };
}

/**
 * @param {string} locale @param {Intl.CollatorOptions} options @param {string[]} texts @param {Map<string, number>} gaps
 * @returns {Order}
 */
function orderOf(locale, options, texts, gaps) {
  const by = (/** @type {Intl.CollatorOptions} */ more) =>
    new Intl.Collator(locale, { ...options, caseFirst: "false", ignorePunctuation: false, ...more }).compare;
  const levels = {
    base: by({ sensitivity: "base" }),
    accent: by({ sensitivity: "accent" }),
    case: by({ sensitivity: "case" }),
    variant: by({ sensitivity: "variant" }),
  };
  const contractions =
    repertoire?.sequences.filter((text) => levels.variant(text, text.replace(/.$/u, `${SEPARATOR}$&`)) !== 0) ?? [];
  const sorted = [...new Set([...texts, ...contractions])].sort(levels.variant);
  const weights = weigh(sorted, levels, gaps);
  const ignoring = by({ sensitivity: "base", ignorePunctuation: true });
  const lastPunctuation = sorted.slice(0, sorted.indexOf("0")).findLast((text) => ignoring(text, "") === 0);
  return { sorted, weights, lastPunctuation: weights.get(lastPunctuation ?? "")?.[0]?.primary ?? 0 };
}

/**
 * Splits the root's texts so that rare letters with no variants stay together, and any other text is alone.
 * @param {Order} order
 */
function stretchesOf({ sorted, weights }) {
  const primaries = sorted.map((text) =>
    weights.get(text)?.length === 1 ? Number(weights.get(text)?.[0].primary) : NaN,
  );
  const isRare = (/** @type {number} */ at) =>
    sorted[at] >= FIRST_RARE && primaries[at - 1] + 1 === primaries[at] && primaries[at] + 1 === primaries[at + 1];
  const found = [];
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    while (isRare(start) && isRare(end)) end++;
    found.push(sorted.slice(start, end));
  }
  return found;
}

/**
 * The texts without the insides of long stretches, unless `compare` reorders any, and how many are missing after each
 * start.
 * @param {string[][]} all @param {(a: string, b: string) => number} compare
 */
function thin(all, compare) {
  const long = all.filter((stretch) => stretch.length >= LEAST_STRETCH);
  const isReordered = long.some((stretch) => stretch.some((text, at) => at > 0 && compare(stretch[at - 1], text) >= 0));
  const gaps = new Map(isReordered ? [] : long.map((stretch) => [stretch[0], stretch.length - 2]));
  return { texts: all.flatMap((texts) => (gaps.has(texts[0]) ? [texts[0], texts[texts.length - 1]] : texts)), gaps };
}

/**
 * From each of these primary weights of the root on, what to add to get the locale's.
 * @param {Order} from @param {Order} to @param {string[]} texts In the root's order.
 */
function shiftsBetween(from, to, texts) {
  const shifts = [[0, 0]];
  let last = 0;
  for (const text of texts) {
    const [before, after] = [from.weights.get(text), to.weights.get(text)].map((found) =>
      found?.length === 1 ? found[0]?.primary : 0,
    );
    if (!before || !after || before === last) continue;
    if (after - before !== shifts.at(-1)?.[1]) shifts.push([before, after - before]);
    last = before;
  }
  return shifts;
}

/**
 * The locale's weights for each character that starts a text whose weights the shifts do not give.
 * @param {Order} from @param {Order} to @param {number[][]} shifts
 */
function changes(from, to, shifts) {
  const shifted = (/** @type {number} */ primary) =>
    primary + (shifts[lastWhere(shifts, ([start = 0]) => start <= primary)]?.[1] ?? 0);
  const changed = new Set();
  for (const [text, weights] of to.weights) {
    const before = from.weights.get(text);
    const isSame = (/** @type {Weight} */ weight, /** @type {number} */ at) =>
      shifted(weight.primary) === weights[at]?.primary && minor(weight) === minor(weights[at]);
    if (before?.length !== weights.length || !before.every(isSame)) changed.add(text.codePointAt(0));
  }
  return new Map([...to.weights].filter(([text]) => changed.has(text.codePointAt(0))));
}

/** @param {Weight} weight */
function minor({ secondary, tertiary, isUpper }) {
  return (secondary << 16) | (isUpper ? UPPER : 0) | tertiary;
}

/** @param {Map<string, Weight[]>} weights @param {number[][]} shifts @param {Order} order @param {number} flags */
function encode(weights, shifts, order, flags) {
  /** @type {Map<number, [rest: number[], words: number[]][]>} */
  const byStart = new Map();
  for (const [text, found] of weights) {
    const [start = 0, ...rest] = Array.from(text, (character) => character.codePointAt(0) ?? 0);
    const digit = /^\p{Nd}$/u.test(text) ? DIGIT : 0;
    byStart.set(start, [
      ...(byStart.get(start) ?? []),
      [rest, found.flatMap((weight) => [weight.primary, minor(weight) | digit])],
    ]);
  }
  const [runs, entries] = [/** @type {[number, number, number, number][]} */ ([]), /** @type {number[]} */ ([])];
  for (const [point, choices] of [...byStart].sort(([a], [b]) => a - b)) {
    const words = choices[0]?.[1] ?? [];
    const [primary = 0, rest = 0] = words;
    const last = runs.at(-1);
    if (choices.length > 1 || words.length !== 2) {
      runs.push([point, 1, HAS_ENTRIES + entries.length, 0]);
      for (const [more, all] of choices.sort(([a], [b]) => b.length - a.length))
        entries.push(more.length, all.length / 2, ...more, ...all);
    } else if (last && last[0] + last[1] === point && last[2] + last[1] === primary && last[3] === rest) {
      last[1]++;
    } else {
      runs.push([point, 1, primary, rest]);
    }
  }
  const header = [flags, order.lastPunctuation, order.weights.get("0")?.[0]?.primary ?? 0, runs.length, shifts.length];
  return new Uint32Array([header, runs.flat(), shifts.flat(), entries].flat());
}
