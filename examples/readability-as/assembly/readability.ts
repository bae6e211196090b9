// Counts for English prose, and the two Flesch formulas on them.

import { isSpace } from "util/string";

const SENTENCE_ENDS = ".!?…";
const CLOSERS = "\"')]”’»*_";
const ABBREVIATIONS = ["mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "cf"];
const VOWELS = "aeiouyàáâäåæèéêëìíîïòóôöøùúûü";
const NEWLINE = 0x0a;
const EM_DASH = 0x2014;

export class Sentence {
  start: i32 = 0;
  end: i32 = 0;
  words: i32 = 0;
}

export class Figures {
  words: i32 = 0;
  sentences: i32 = 0;
  syllables: i32 = 0;
  longest: Sentence = new Sentence();

  get wordsPerSentence(): f64 {
    return f64(this.words) / this.sentences;
  }

  get syllablesPerWord(): f64 {
    return f64(this.syllables) / this.words;
  }

  get readingEase(): f64 {
    return 206.835 - 1.015 * this.wordsPerSentence - 84.6 * this.syllablesPerWord;
  }

  get gradeLevel(): f64 {
    return 0.39 * this.wordsPerSentence + 11.8 * this.syllablesPerWord - 15.59;
  }

  add(sentence: Sentence): void {
    if (sentence.words == 0) return;
    this.sentences++;
    this.words += sentence.words;
    if (sentence.words > this.longest.words) this.longest = sentence;
  }
}

export function measure(text: string): Figures {
  const figures = new Figures();
  let sentence = new Sentence();
  let position = 0;
  while (position < text.length) {
    const start = position;
    while (position < text.length && !separatesWords(text.charCodeAt(position))) position++;
    const token = text.slice(start, position);
    const word = trimPunctuation(token).toLowerCase();
    if (sentence.words == 0) sentence.start = start;
    sentence.end = position;
    if (word.length > 0) {
      sentence.words++;
      figures.syllables += countSyllables(word);
    }

    let newlines = 0;
    while (position < text.length && separatesWords(text.charCodeAt(position))) {
      if (text.charCodeAt(position++) == NEWLINE) newlines++;
    }
    // A blank line ends a heading, which has no full stop.
    if (newlines > 1 || endsSentence(token, word)) {
      figures.add(sentence);
      sentence = new Sentence();
    }
  }
  figures.add(sentence);
  return figures;
}

function separatesWords(code: i32): bool {
  return isSpace(code) || code == EM_DASH;
}

/** The standard library has no Unicode categories, so this goes by block. */
function isLetterOrDigit(code: i32): bool {
  if (code >= 0x80) return code >= 0xc0 && code < 0x2000 && code != 0xd7 && code != 0xf7;
  return (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);
}

function trimPunctuation(token: string): string {
  let start = 0;
  let end = token.length;
  while (start < end && !isLetterOrDigit(token.charCodeAt(start))) start++;
  while (start < end && !isLetterOrDigit(token.charCodeAt(end - 1))) end--;
  return token.slice(start, end);
}

function endsSentence(token: string, word: string): bool {
  let last = token.length - 1;
  while (last >= 0 && CLOSERS.includes(token.charAt(last))) last--;
  if (last < 0 || !SENTENCE_ENDS.includes(token.charAt(last))) return false;
  return token.charAt(last) != "." || !ABBREVIATIONS.includes(word);
}

/** An estimate: one for each run of vowels, less a silent ending. */
function countSyllables(word: string): i32 {
  let count = 0;
  for (let index = 0; index < word.length; index++) {
    if (isVowel(word, index) && !isVowel(word, index - 1)) count++;
  }
  return max(1, hasSilentEnding(word) ? count - 1 : count);
}

/** True of "make", "makes" and "baked", but not of "table", "boxes" or "wanted". */
function hasSilentEnding(word: string): bool {
  const e = word.length - (word.endsWith("es") || word.endsWith("ed") ? 2 : 1);
  if (e < 2 || word.charAt(e) != "e" || isVowel(word, e - 1)) return false;
  const before = word.charAt(e - 1);
  if (before == "l") return isVowel(word, e - 2) || word.charAt(e - 2) == "l";
  if (word.endsWith("ed")) return !"dt".includes(before);
  if (word.endsWith("ches") || word.endsWith("shes")) return false;
  return word.endsWith("e") || !"cgsxz".includes(before);
}

function isVowel(word: string, index: i32): bool {
  return index >= 0 && VOWELS.includes(word.charAt(index));
}
