// The options of `util.inspect`, and its colours.

export type Stylize = (text: string, style: string) => string;

export interface Settings {
  showHidden: boolean;
  depth: number | null;
  colors: boolean;
  customInspect: boolean;
  showProxy: boolean;
  maxArrayLength: number | null;
  maxStringLength: number | null;
  breakLength: number;
  compact: boolean | number;
  sorted: boolean | ((left: string, right: string) => number);
  getters: boolean | "get" | "set";
  numericSeparator: boolean;
}

export type InspectOptions = Partial<Settings> & { stylize?: Stylize };

export const CUSTOM = Symbol.for("nodejs.util.inspect.custom");

export const defaults: Settings = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10_000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});

const HUES = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];
const ALIASES = {
  gray: ["grey", "blackBright"],
  bgGray: ["bgGrey", "bgBlackBright"],
  dim: ["faint"],
  strikethrough: ["crossedout", "strikeThrough", "crossedOut"],
  hidden: ["conceal"],
  inverse: ["swapColors", "swapcolors"],
  doubleunderline: ["doubleUnderline"],
};

function palette(first: number, reset: number, nameOf: (hue: string) => string) {
  return Object.fromEntries(HUES.map((hue, i) => [nameOf(hue), [first + i, reset]]));
}

/** The terminal codes that turn each colour on and off. */
export const colors: Record<string, [on: number, off: number] | undefined> = Object.assign(
  Object.create(null),
  { reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25] },
  { inverse: [7, 27], hidden: [8, 28], strikethrough: [9, 29], doubleunderline: [21, 24] },
  palette(30, 39, (hue) => hue.toLowerCase()),
  palette(40, 49, (hue) => `bg${hue}`),
  { framed: [51, 54], overlined: [53, 55] },
  palette(90, 39, (hue) => (hue === "Black" ? "gray" : `${hue.toLowerCase()}Bright`)),
  palette(100, 49, (hue) => (hue === "Black" ? "bgGray" : `bg${hue}Bright`)),
);
for (const [name, aliases] of Object.entries(ALIASES)) {
  for (const alias of aliases)
    Object.defineProperty(colors, alias, { value: colors[name], writable: true, configurable: true });
}

export const styles: Record<string, string | undefined> = Object.assign(Object.create(null), {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
});

export const plain: Stylize = (text) => text;

export const colored: Stylize = (text, style) => {
  const codes = colors[styles[style] ?? ""];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
};

/** The state of one call of `inspect`. */
export interface Context extends Settings {
  depth: number;
  maxArrayLength: number;
  maxStringLength: number;
  stylize: Stylize;
  /** As the caller gave them, for custom inspectors. */
  given: InspectOptions;
  indent: number;
  /** The objects that enclose the present one. */
  path: object[];
  /** The numbers of the objects that something within them refers to. */
  references: Map<object, number>;
  /** The level of the object that was opened last. */
  lastLevel: number;
  show(value: unknown, level: number, extraIndent?: number): string;
}
