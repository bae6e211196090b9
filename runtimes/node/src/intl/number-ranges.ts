// Two numbers as a range, with what they have in common written once.

import type { Decimal } from "./decimal";
import { type NumberStyle, pluralsOf } from "./number-options";
import { categoryOf, fill, withName, write } from "./number-parts";
import { type Part, joinLiterals, textOf } from "./parts";

export function rangeParts(style: NumberStyle, from: Decimal, to: Decimal): Part[] {
  const [start, end] = [write(style, from), write(style, to)];
  const [first, second] = [start, end].map(({ template, digits }) => fill(style, template, digits));
  const finish = (category: string, parts: Part[]) =>
    joinLiterals(withName(style, category, parts).map((part) => ({ ...part, source: part.source ?? "shared" })));
  if (textOf(first) === textOf(second)) return finish(categoryOf(style, end), approximate(style, first));

  const affix = textOf(fill(style, start.template, []));
  // As in ICU, a lone sign or symbol is repeated.
  const isShared = affix === textOf(fill(style, end.template, [])) && [...affix].length > 1;
  const needsRoom = (affix && !isShared) || /scientific|engineering/.test(style.notation);
  const dash = needsRoom ? style.table.range.replace(/^(?=\S)|(?<=\S)$/g, " ") : style.table.range;
  const joined = (left: Part[], right: Part[]) => [
    ...left.map((part) => ({ ...part, source: "startRange" })),
    { type: "literal", value: dash, source: "shared" },
    ...right.map((part) => ({ ...part, source: "endRange" })),
  ];
  const category = pluralsOf(style).ranges[`${categoryOf(style, start)} ${categoryOf(style, end)}`] ?? "other";
  return finish(
    category,
    isShared ? fill(style, start.template, joined(start.digits, end.digits)) : joined(first, second),
  );
}

/** The mark goes where a minus sign would. */
function approximate(style: NumberStyle, parts: Part[]): Part[] {
  const mark = { type: "approximatelySign", value: style.table.approximately };
  const sign = parts.findIndex(({ type }) => type === "minusSign" || type === "plusSign");
  const plus = style.layout.signed[2].findIndex(([type]) => type === "plusSign");
  const isBesideDigits = style.layout.signed[2][plus + 1]?.[0] === "number";
  return parts.toSpliced(
    sign >= 0 ? sign : isBesideDigits ? parts.findIndex(({ type }) => type === "integer") : 0,
    0,
    mark,
  );
}
