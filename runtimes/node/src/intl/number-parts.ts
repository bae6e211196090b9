// Writes a number in three layers: its digits, then its sign and symbols, then the name of its unit or currency.

import { type Decimal, fractionText, integerText, scaled } from "./decimal";
import { type NumberStyle, pluralsOf } from "./number-options";
import { type Part, joinLiterals, literal } from "./parts";
import { formFor, pluralOf } from "./plurals";
import { type Shown, show } from "./precision";
import type { CompactStep, Template } from "./tables";

const [UNSIGNED, MINUS, PLUS] = [0, 1, 2];
/** Spaces and marks of direction at either end are no part of a name. */
const NAME = /^([\s\u200e\u200f\u061c]*)(.*?)([\s\u200e\u200f\u061c]*)$/s;

export interface Written {
  digits: Part[];
  template: Template;
  shown: Shown;
  /** The power of ten that the notation takes out. */
  exponent: number;
}

export function numberParts(style: NumberStyle, value: Decimal): Part[] {
  const written = write(style, value);
  const parts = fill(style, written.template, written.digits);
  return style.names ? withName(style, categoryOf(style, written), parts) : parts;
}

export function write(style: NumberStyle, value: Decimal): Written {
  const exact = style.style === "percent" ? scaled(value, 2) : value;
  let exponent = exponentOf(style, exact);
  let shown = show(scaled(exact, -exponent), style.precision);
  // Rounding may have added a digit, as from 999.9 thousand to a million.
  const after = exponentOf(style, scaled(shown.number, exponent));
  if (after !== exponent && shown.number.digits) shown = show(scaled(exact, -(exponent = after)), style.precision);

  let digits = digitParts(style, shown);
  let signed = exact.special ? style.layout.nonFinite : style.layout.signed;
  if (style.notation === "compact") {
    const forms = stepOf(style, scaled(shown.number, exponent))?.forms;
    const isOne = shown.number.digits === "1" && shown.number.point === 1 && shown.places <= 0;
    if (forms) signed = (isOne && forms[1]) || formFor(forms, pluralOf(pluralsOf(style).cardinal, shown));
  } else if (style.notation !== "standard" && !exact.special) {
    const power = style.localDigits(String(Math.abs(exponent)));
    const parts = fill(style, style.table.exponents[Number(exponent < 0)], digits);
    digits = parts.map((part) => (part.type === "exponentInteger" ? { ...part, value: power } : part));
  }
  return { digits, template: signed[signOf(style.signDisplay, shown.number)], shown, exponent };
}

export function categoryOf(style: NumberStyle, { shown, exponent }: Written): string {
  const whole = { number: scaled(shown.number, exponent), places: shown.places - exponent };
  return pluralOf(pluralsOf(style).cardinal, whole, exponent);
}

function stepOf({ layout, compactDisplay = "short" }: NumberStyle, number: Decimal): CompactStep {
  const steps = layout.compact[compactDisplay] ?? layout.compact.short;
  return steps[Math.min(number.point - 1, steps.length - 1)] ?? null;
}

function exponentOf(style: NumberStyle, number: Decimal): number {
  if (style.notation === "standard" || !number.digits) return 0;
  if (style.notation === "compact") return stepOf(style, number)?.exponent ?? 0;
  return style.notation === "scientific" ? number.point - 1 : 3 * Math.floor((number.point - 1) / 3);
}

function signOf(display: string, { isNegative, digits, special }: Decimal): number {
  const isZero = !digits && special !== "infinity";
  if (display === "never" || (isZero && (display === "exceptZero" || display === "negative"))) return UNSIGNED;
  if (isNegative) return MINUS;
  return display === "always" || display === "exceptZero" ? PLUS : UNSIGNED;
}

function digitParts(style: NumberStyle, { number, places }: Shown): Part[] {
  if (number.special) return [{ type: number.special, value: style.table[number.special] }];
  const { layout, useGrouping, localDigits } = style;
  const integer = integerText(number).padStart(style.precision.integer, "0");
  const [last, other, fewest] = layout.grouping;
  const least = useGrouping === "always" ? 1 : useGrouping === "min2" ? 2 : fewest;

  const parts: Part[] = [];
  let start = 0;
  if (useGrouping && integer.length >= last + least) {
    for (let end = (integer.length - last) % other || other; end <= integer.length - last; start = end, end += other) {
      parts.push(
        { type: "integer", value: localDigits(integer.slice(start, end)) },
        { type: "group", value: layout.group },
      );
    }
  }
  parts.push({ type: "integer", value: localDigits(integer.slice(start)) });
  const fraction = fractionText(number, places);
  if (fraction)
    parts.push({ type: "decimal", value: layout.decimal }, { type: "fraction", value: localDigits(fraction) });
  return parts;
}

export function fill(style: NumberStyle, template: Template, digits: Part[]): Part[] {
  if (template.length === 1 && template[0][0] === "number") return digits;
  const parts: Part[] = [];
  for (const [type, value] of template) {
    if (type === "number") parts.push(...digits);
    else if (type === "currency") parts.push({ type, value: style.symbol ?? "" });
    else parts.push({ type: type === "percentSign" && style.unit ? "unit" : type, value });
  }
  return parts;
}

export function withName(style: NumberStyle, category: string, parts: Part[]): Part[] {
  if (!style.names) return parts;
  const [before, after] = formFor(style.names, category)
    .split("{0}")
    .map((text) => {
      const [, lead = "", value = "", trail = ""] = NAME.exec(text) ?? [];
      return [
        ...literal(lead),
        ...(value ? [{ type: style.currency ? "currency" : "unit", value }] : []),
        ...literal(trail),
      ];
    });
  // Some forms, such as the Arabic dual, imply the number.
  return after ? joinLiterals([...before, ...parts, ...after]) : before;
}
