// Applies CLDR's plural rules, which look at a number as it is shown.

import { fractionText, integerText } from "./decimal";
import type { Shown } from "./precision";
import type { ByPlural, PluralRule } from "./tables";

/**
 * ICU keeps 18 digits of an operand. No rule looks at more than 9, so a 1 stands for the others, and it stays exact.
 */
function operand(digits: string): number {
  return Number(digits.slice(-9)) + (Number(digits.slice(-18, -9)) > 0 ? 1e9 : 0);
}

/** `exponent` is the power of ten that a compact notation writes as a word. */
export function pluralOf(rules: PluralRule[], { number, places }: Shown, exponent = 0): string {
  if (number.special || rules.length === 0) return "other";
  const [fraction, significant] = [fractionText(number, places), fractionText(number, 0)];
  const integer = integerText(number);
  const operands: Record<string, number> = {
    // Ranges hold only integers.
    n: significant ? NaN : Number(integer),
    i: operand(integer),
    v: fraction.length,
    w: significant.length,
    f: operand(fraction),
    t: operand(significant),
    e: exponent,
    c: exponent,
  };
  const rule = rules.find(([, conditions]) =>
    conditions.some((relations) =>
      relations.every(([name, modulus, within, ranges]) => {
        const value = modulus ? operands[name] % modulus : operands[name];
        return within === ranges.some((range) => value >= range[0] && value <= (range[1] ?? range[0]));
      }),
    ),
  );
  return rule?.[0] ?? "other";
}

export function formFor<Form>(forms: ByPlural<Form>, category: string): Form {
  return forms[category] ?? forms.other;
}
