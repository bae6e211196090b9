// How many digits a number shows: the options that `NumberFormat` and `PluralRules` share.

import { type Decimal, ROUNDING_MODES, type RoundingMode, rounded } from "./decimal";
import { type Options, outOfRange } from "./options";

const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const [MAX_FRACTION, MAX_SIGNIFICANT] = [100, 21];

type Bounds = [least: number, most: number];

export interface Precision {
  integer: number;
  fraction?: Bounds;
  significant?: Bounds;
  increment: number;
  mode: RoundingMode;
  priority: string;
  trailingZeros: string;
}

/** A rounded number, and the fewest digits that it shows after the point. */
export interface Shown {
  number: Decimal;
  places: number;
}

export function readPrecision(options: Options, usual: Bounds, isCompact: boolean): Precision {
  const integer = options.integer("minimumIntegerDigits", 1, MAX_SIGNIFICANT) ?? 1;
  const increment = options.integer("roundingIncrement", 1, 5000) ?? 1;
  if (increment !== 1 && !INCREMENTS.includes(increment)) throw outOfRange("roundingIncrement");
  const mode = options.choice("roundingMode", ROUNDING_MODES) ?? "halfExpand";
  const priority = options.choice("roundingPriority", ["auto", "morePrecision", "lessPrecision"]) ?? "auto";
  const trailingZeros = options.choice("trailingZeroDisplay", ["auto", "stripIfInteger"]) ?? "auto";
  const precision: Precision = { integer, increment, mode, priority, trailingZeros };

  const leastSignificant = options.integer("minimumSignificantDigits", 1, MAX_SIGNIFICANT);
  const mostSignificant = options.integer("maximumSignificantDigits", leastSignificant ?? 1, MAX_SIGNIFICANT);
  const hasSignificant = (leastSignificant ?? mostSignificant) !== undefined;
  if (hasSignificant || priority !== "auto")
    precision.significant = [leastSignificant ?? 1, mostSignificant ?? MAX_SIGNIFICANT];
  if (!hasSignificant || priority !== "auto") {
    const least = options.integer("minimumFractionDigits", 0, MAX_FRACTION);
    const most = options.integer("maximumFractionDigits", least ?? 0, MAX_FRACTION);
    precision.fraction = [least ?? Math.min(usual[0], most ?? Infinity), most ?? Math.max(usual[1], least ?? 0)];
    if (isCompact && priority === "auto" && (least ?? most) === undefined) {
      Object.assign(precision, { fraction: [0, 0], significant: [1, 2], priority: "morePrecision" });
    }
  }
  if (increment !== 1 && precision.significant) throw new TypeError("RoundingType is not fractionDigits");
  if (increment !== 1 && precision.fraction?.[0] !== precision.fraction?.[1]) throw outOfRange("maximumFractionDigits");
  return precision;
}

export function digitOptions({ integer, fraction, significant }: Precision): object {
  return {
    minimumIntegerDigits: integer,
    minimumFractionDigits: fraction?.[0],
    maximumFractionDigits: fraction?.[1],
    minimumSignificantDigits: significant?.[0],
    maximumSignificantDigits: significant?.[1],
  };
}

export function roundingOptions({ increment, mode, priority, trailingZeros }: Precision): object {
  return {
    roundingIncrement: increment,
    roundingMode: mode,
    roundingPriority: priority,
    trailingZeroDisplay: trailingZeros,
  };
}

export function show(exact: Decimal, precision: Precision): Shown {
  const { fraction, significant, mode, increment } = precision;
  let shown: Shown = {
    number: fraction ? rounded(exact, fraction[1], mode, increment) : exact,
    places: fraction?.[0] ?? 0,
  };
  if (significant) {
    const number = rounded(exact, significant[1] - exact.point, mode, 1);
    const isFiner = !fraction || significant[1] - number.point >= fraction[1];
    if (!fraction || isFiner === (precision.priority === "morePrecision"))
      shown = { number, places: significant[0] - number.point };
  }
  const isInteger = shown.number.digits.length <= shown.number.point;
  if (isInteger && precision.trailingZeros === "stripIfInteger") shown.places = 0;
  return shown;
}
