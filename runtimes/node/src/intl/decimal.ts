// Numbers as decimal digits, so that rounding sees 1.005 as it is written and a BigInt loses nothing.

/** The value is 0.DIGITS × 10 ** point. Digits have no zero at either end, so zero has none. */
export interface Decimal {
  isNegative: boolean;
  digits: string;
  point: number;
  special?: "nan" | "infinity";
}

export const ROUNDING_MODES = [
  ...(["ceil", "floor", "expand", "trunc"] as const),
  ...(["halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"] as const),
];
export type RoundingMode = (typeof ROUNDING_MODES)[number];

const DECIMAL_TEXT = /^\s*([+-]?)(\d+\.?\d*|\.\d+)(?:e([+-]?\d+))?\s*$/i;
const ZERO = 48;

export function decimalOf(value: unknown): Decimal {
  if (typeof value === "object" && value !== null && typeof value.valueOf() !== "object") value = value.valueOf();
  if (typeof value === "bigint") return fromText(value < 0, String(value < 0 ? -value : value), 0);
  const number = +(value as number);
  const isNegative = number < 0 || Object.is(number, -0);
  if (!Number.isFinite(number))
    return { isNegative, digits: "", point: 1, special: Number.isNaN(number) ? "nan" : "infinity" };
  const exact = typeof value === "string" && number !== 0 && DECIMAL_TEXT.exec(value);
  if (exact) return fromText(isNegative, exact[2], Number(exact[3] ?? 0));
  const text = String(Math.abs(number));
  const mark = text.indexOf("e");
  return mark < 0
    ? fromText(isNegative, text, 0)
    : fromText(isNegative, text.slice(0, mark), Number(text.slice(mark + 1)));
}

function fromText(isNegative: boolean, text: string, exponent: number): Decimal {
  const dot = text.indexOf(".");
  if (dot < 0) return trimmed(isNegative, text, text.length + exponent);
  return trimmed(isNegative, text.slice(0, dot) + text.slice(dot + 1), dot + exponent);
}

function trimmed(isNegative: boolean, digits: string, point: number): Decimal {
  let start = 0;
  let end = digits.length;
  while (digits.charCodeAt(start) === ZERO) start++;
  if (start === end) return { isNegative, digits: "", point: 1 };
  while (digits.charCodeAt(end - 1) === ZERO) end--;
  return { isNegative, digits: digits.slice(start, end), point: point - start };
}

/** Multiplies by a power of ten. */
export function scaled(number: Decimal, power: number): Decimal {
  return number.digits && power ? { ...number, point: number.point + power } : number;
}

/** Rounds to a multiple of `increment` × 10 ** -places. */
export function rounded(number: Decimal, places: number, mode: RoundingMode, increment: number): Decimal {
  const { isNegative, digits, point } = number;
  const kept = point + places;
  if (!digits || (kept >= digits.length && increment === 1)) return number;

  const whole = BigInt(digits.slice(0, Math.max(0, kept)).padEnd(kept, "0"));
  const fraction = kept < 0 ? `0${digits}` : digits.slice(kept);
  const step = BigInt(increment);
  const over = Number(whole % step);
  if (over === 0 && !fraction) return number;
  // Only the fraction's side of a half matters.
  const share = !fraction ? 0 : fraction === "5" ? 0.5 : fraction < "5" ? 0.25 : 0.75;
  const down = whole - BigInt(over);
  const isUp = roundsAway(mode, 2 * (over + share) - increment, isNegative, (down / step) % 2n === 1n);
  const text = String(isUp ? down + step : down);
  return trimmed(isNegative, text, text.length - places);
}

function roundsAway(mode: RoundingMode, pastHalf: number, isNegative: boolean, isOdd: boolean): boolean {
  if (pastHalf !== 0 && mode.startsWith("half")) return pastHalf > 0;
  if (mode === "ceil" || mode === "halfCeil") return !isNegative;
  if (mode === "floor" || mode === "halfFloor") return isNegative;
  return mode === "halfEven" ? isOdd : mode === "expand" || mode === "halfExpand";
}

export function integerText({ digits, point }: Decimal): string {
  return point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
}

export function fractionText({ digits, point }: Decimal, leastLength: number): string {
  return (point < 0 ? "0".repeat(-point) + digits : digits.slice(point)).padEnd(leastLength, "0");
}
