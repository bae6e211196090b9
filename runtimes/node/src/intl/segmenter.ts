import { type Segment, sentences, words } from "./boundaries";
import { resolveLocale } from "./locales";
import { Options } from "./options";

function* graphemes(input: string): Generator<Segment> {
  // Its tables are unpacked when it is loaded.
  const { graphemeSegments } = require("unicode-segmenter/grapheme") as typeof import("unicode-segmenter/grapheme");
  for (const { segment, index } of graphemeSegments(input)) yield { segment, index, input };
}

const SPLITTERS = { grapheme: graphemes, word: words, sentence: sentences };
type Granularity = keyof typeof SPLITTERS;

class Segments {
  #split: () => Generator<Segment>;

  constructor(split: () => Generator<Segment>) {
    this.#split = split;
  }

  containing(given?: number): Segment | undefined {
    const position = Math.trunc(Number(given)) || 0;
    return this.#split().find(({ index, segment }) => index <= position && position < index + segment.length);
  }

  [Symbol.iterator](): Generator<Segment> {
    return this.#split();
  }
}

export class Segmenter {
  #locale: string;
  #granularity: Granularity;

  constructor(locales?: unknown, given?: unknown) {
    this.#locale = resolveLocale(locales, "Segmenter").tag;
    const options = Options.strict(given, "Intl.Segmenter");
    options.matcher();
    this.#granularity = options.choice("granularity", Object.keys(SPLITTERS) as Granularity[]) ?? "grapheme";
  }

  resolvedOptions(): object {
    return { locale: this.#locale, granularity: this.#granularity };
  }

  segment(given: unknown): Segments {
    const input = `${given as string}`;
    return new Segments(() => SPLITTERS[this.#granularity](input));
  }
}
