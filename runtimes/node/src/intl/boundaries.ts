// Words and sentences, by Unicode's rules of segmentation as ICU has them. The engine's character classes stand in for
// tables.

import { refuse } from "../refusals";

/** ICU finds the words of these scripts in dictionaries of several megabytes. */
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー]";
/** These belong to the character before them. */
const ATTACHED = "(?:(?!\\u200b)[\\p{M}\\p{Cf}\\p{Emoji_Modifier}])*";
const LINE_END = "\\r\\n|[\\n\\r\\x85\\u2028\\u2029]";

function wordPattern(): RegExp {
  const letter = `(?![\\p{M}\\p{sc=Hangul}]|${UNSPACED})\\p{Alphabetic}${ATTACHED}`;
  const digit = `\\p{Nd}${ATTACHED}`;
  const inLetters = `[.'‘’․﹒＇．:：﹕·‧״]${ATTACHED}(?=${letter})`;
  const inDigits = `[.'‘’․﹒＇．,;،٬﹐﹔，；⁄]${ATTACHED}(?=${digit})`;
  const joiner = `[\\p{Pc}\\u202f]${ATTACHED}`;
  const word = `(?:${letter}(?:${inLetters})?|${digit}(?:${inDigits})?|${joiner})+`;
  const spaces = `(?:(?![\\xa0\\u2007\\u202f])\\p{Zs})+`;
  const other = `(?:${spaces}|\\p{RI}{2}|.)${ATTACHED}(?:(?<=\\u200d)\\p{Extended_Pictographic}${ATTACHED})*`;
  const wordLike = `(?!${joiner}(?!${word}))${word}|\\p{sc=Hangul}+${ATTACHED}|${UNSPACED}${ATTACHED}`;
  return new RegExp(`${LINE_END}|[\\v\\f]|(${UNSPACED}${ATTACHED}${UNSPACED})|(${wordLike})|${other}`, "gsu");
}

function sentenceEndPattern(): RegExp {
  const [stop, terminal] = ["[.․﹒．]", "\\p{Sentence_Terminal}"];
  const closing = `(?:[\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}"']${ATTACHED})*`;
  const space = `(?:(?!${LINE_END})\\s)*`;
  const continues = `${closing}${space}(?:[-,:;–—、，：；،]|${terminal})`;
  const goesOnInLowerCase = `(?:(?!${terminal}|${LINE_END})\\P{Alphabetic})*\\p{Lowercase}`;
  const isNoEnd = `(?<=${stop})(?:\\p{Nd}|${goesOnInLowerCase})|(?<=\\p{Cased}${ATTACHED}${stop})\\p{Uppercase}|${continues}`;
  return new RegExp(`${terminal}(?!${isNoEnd})${ATTACHED}${closing}${space}(?:${LINE_END})?|${LINE_END}`, "gu");
}

let word: RegExp | undefined;
let sentenceEnd: RegExp | undefined;

export interface Segment {
  segment: string;
  index: number;
  input: string;
  isWordLike?: boolean;
}

export function* words(input: string): Generator<Segment> {
  for (const { 0: segment, 1: unspaced, 2: wordLike, index } of input.matchAll((word ??= wordPattern()))) {
    if (unspaced)
      throw refuse("finding words in Chinese, Japanese, Thai and other text without spaces", "split it into graphemes");
    yield { segment, index, input, isWordLike: wordLike !== undefined };
  }
}

export function* sentences(input: string): Generator<Segment> {
  let index = 0;
  for (const end of input.matchAll((sentenceEnd ??= sentenceEndPattern()))) {
    const segment = input.slice(index, end.index + end[0].length);
    yield { segment, index, input };
    index += segment.length;
  }
  if (index < input.length) yield { segment: input.slice(index), index, input };
}
