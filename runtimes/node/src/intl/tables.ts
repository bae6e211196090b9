/** The shapes of the files in `/.locales`. tools/locales writes them, and the formatters read them. */

/** The file `language-CODE` has one of these for each tag of the language that Node knows. */
export interface Listing {
  /** The file of each part that the module has. */
  files: Record<string, string>;
  /**
   * What `Collator` and `PluralRules`, which know fewer tags, resolve the tag to. Null if they do not know its
   * language.
   */
  collator: string | null;
  plurals: string | null;
  /** Absent if the locale is left out. */
  habits?: Habits;
}

export interface Habits {
  calendar: string;
  numberingSystem: string;
  hourCycle: HourCycle;
  /** The cycle that `hour12: true` selects. */
  twelveHours: HourCycle;
}

export type HourCycle = "h11" | "h12" | "h23" | "h24";
/** Text for each plural category. One that is missing reads as `other`. */
export type ByPlural<T> = Partial<Record<string, T>> & { other: T };

export interface Tags {
  languages: string[];
  aliases: { language: Record<string, string>; region: Record<string, string> };
  digits: Record<string, string>;
  values: Record<string, string[]>;
  /** For the languages that have orders of their own. */
  collations: Record<string, string[]>;
}

export interface DateField {
  type: string;
  /** As `resolvedOptions` reports it. */
  width?: string;
  /** Whether a number takes exactly two digits. */
  padded?: boolean;
  /** What is written in place of a value. Day periods go by the hour, with 24 for noon exactly. */
  names?: Record<string, string>;
}

/** A pattern is literal text in which the character U+E000 + N stands for field N. */
export interface DateTable {
  fields: DateField[];
  patterns: string[];
  /** Indexes of `patterns`, by the keys of tools/locales/date-key.js. */
  shapes: Record<string, number>;
  /** What joins a time, `{0}`, to a short, medium, long and full date, `{1}`. */
  joiners: string[];
  /** What precedes fractions of a second, by numbering system. */
  decimals: Record<string, string>;
}

/**
 * Its patterns use the fields of the locale's `DateTable`. `{0}` and `{1}` start the text of either end, and `{2}`
 * shared text.
 */
export interface DateRangeTable {
  patterns: string[];
  /**
   * For each shape, a pattern for each largest field that can differ, from the year down. -1 where it reads as one
   * date.
   */
  shapes: Record<string, number[]>;
}

/**
 * Stretches of days, in order, that are in one month and era. `start` counts days since 1970. The last only marks the
 * end.
 */
export type CalendarTable = [start: number, firstDay: number, era: string, year: number, month: string][];

/** For each zone, the groups of zones whose names it shared, each until a time. */
export type ZoneGroups = Record<string, [until: number | null, group: string][]>;

export interface ZoneNames {
  /** For `long` and `short`: texts for east and west, on the hour, off it, and with seconds; then for no offset. */
  offsets: Record<string, string[]>;
  /**
   * By group: the long standard, long daylight, short standard and short daylight names. Empty where the offset serves.
   */
  names: Record<string, string[]>;
}

/**
 * By zone: the long and the short name, as they are at `time`. Null for one that changes with the seasons elsewhere.
 */
export interface GenericZoneNames {
  time: number;
  names: Record<string, (string | null)[]>;
}

/** Parts of a formatted number. The type `number` stands for the digits. */
export type Template = [type: string, value: string][];
/** With no sign, a minus and a plus. */
export type Signed = Template[];
/** How a number of one magnitude is shortened, if it is. Beside the plural categories, `1` is for exactly one. */
export type CompactStep = { exponent: number; forms: ByPlural<Signed> } | null;

export interface Layout {
  decimal: string;
  group: string;
  /** The digits in the last group, in the others, and the fewest before the first separator. */
  grouping: number[];
  signed: Signed;
  nonFinite: Signed;
  compact: Record<string, CompactStep[]>;
}

export interface NumberTable {
  plain: Layout;
  percent: Layout;
  nan: string;
  infinity: string;
  /** For a positive and a negative exponent. */
  exponents: Template[];
  range: string;
  approximately: string;
}

export interface CurrencyTable {
  /** Each for standard and accounting signs. */
  layouts: Layout[][];
  /** By code, with `?` for one that the locale does not know. */
  currencies: Record<string, Currency>;
}

export interface Currency {
  digits: number;
  /** By display: the symbol and the index of its layout. */
  symbols: Record<string, [string, number]>;
  names: ByPlural<string>;
}

/** By width. `{0}` stands for the number, and in `per` for the number with its first unit. */
export type UnitTable = Record<string, { units: Record<string, ByPlural<string>>; per: Record<string, string> }>;

/** A category holds if all the relations of any one of its conditions do. */
export type Relation = [operand: string, modulus: number, within: boolean, ranges: number[][]];
export type PluralRule = [category: string, conditions: Relation[][]];

export interface PluralTable {
  cardinal: PluralRule[];
  ordinal: PluralRule[];
  /** By `START END`. */
  ranges: Record<string, string>;
}

/** By `STYLE UNIT`. */
export type RelativeTable = Record<
  string,
  { past: ByPlural<string>; future: ByPlural<string>; words: Record<string, string> }
>;

/** By `TYPE STYLE`: the text around and between the items of a list of two, and of four. */
export type ListTable = Record<string, { two: string[]; four: string[] }>;

export interface NameTable {
  /** By `TYPE STYLE`, then code. The other styles hold only what differs from `long`. */
  names: Record<string, Record<string, string>>;
  /** The text before, between and after the qualifiers of a language. */
  qualifiers: string[];
}

export interface Places {
  likely: Record<string, string>;
  rightToLeft: string[];
  /** By region. */
  firstDay: Record<string, number>;
  weekend: Record<string, number[]>;
  minimalDays: Record<string, number>;
  calendars: Record<string, string[]>;
  hourCycles: Record<string, string>;
  timeZones: Record<string, string[]>;
}
