// The text of `console.table`.

import { displayWidth } from "../inspect/width";
import { inspect, type InspectOptions } from "../util/inspect";
import { isMap, isMapIterator, isSet, isSetIterator, isTypedArray } from "../util/types";

const MOST_ITEMS_IN_A_CELL = 3;
const MOST_KEYS_IN_A_CELL = 2;

type Column = [heading: string, cells: string[]];

const isObject = (value: unknown): value is object =>
  value !== null && (typeof value === "object" || typeof value === "function");

function draw(columns: Column[]): string {
  const widths = columns.map((column) => column.flat().reduce((most, cell) => Math.max(most, displayWidth(cell)), 0));
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const row = (cells: string[]) =>
    `│ ${cells.map((cell, i) => cell + " ".repeat(widths[i]! - displayWidth(cell))).join(" │ ")} │`;
  const rows = columns[0]![1].map((_, i) => row(columns.map(([, cells]) => cells[i] ?? "")));
  return [
    rule("┌", "┬", "┐"),
    row(columns.map(([heading]) => heading)),
    rule("├", "┼", "┤"),
    ...rows,
    rule("└", "┴", "┘"),
  ].join("\n");
}

export function renderTable(
  data: object,
  properties: string[] | undefined,
  options: InspectOptions | undefined,
): string {
  function cell(value: unknown): string {
    const isWide =
      typeof value === "object" &&
      value !== null &&
      !Array.isArray(value) &&
      !isTypedArray(value) &&
      Object.keys(value).length > MOST_KEYS_IN_A_CELL;
    return inspect(value, {
      depth: isWide ? -1 : 0,
      maxArrayLength: MOST_ITEMS_IN_A_CELL,
      breakLength: Infinity,
      ...options,
    });
  }
  if (isMap(data) || isSet(data) || isMapIterator(data) || isSetIterator(data)) {
    const items = [...(data as Iterable<unknown[]>)];
    const index: Column = ["(iteration index)", items.map((_, i) => cell(i))];
    if (!isMap(data)) return draw([index, ["Values", items.map(cell)]]);
    return draw([index, ["Key", items.map(([key]) => cell(key))], ["Values", items.map(([, value]) => cell(value))]]);
  }
  const columns: Record<string, string[]> = Object.create(null);
  const primitives: string[] = [];
  Object.values(data).forEach((item: unknown, i) => {
    if (!properties && !isObject(item)) return void (primitives[i] = cell(item));
    for (const key of properties ?? Object.keys(item!))
      (columns[key] ??= [])[i] = isObject(item) && Object.hasOwn(item, key) ? cell(Reflect.get(item, key)) : "";
  });
  return draw([
    ["(index)", Object.keys(data)],
    ...Object.entries(columns),
    ...(primitives.length > 0 ? [["Values", primitives] as Column] : []),
  ]);
}
