// Puts the entries of an object on one line, on a line each, or in columns. The measures are those that give Node's output.

import type { Context } from "./options";
import { displayWidth, stripTerminalCodes } from "./width";

const FEWEST_ENTRIES_IN_COLUMNS = 7;
const MOST_COLUMNS = 15;
/** How much higher than wide a character is; columns aim at a square block. */
const CHARACTER_ASPECT = 2.5;
const SEPARATOR = ", ";
const LINE_MARGIN = 10;

export interface Frame {
  /** What stands before the braces, such as `[Function: f]`. */
  head: string;
  open: string;
  close: string;
  /** The array whose elements the entries are. */
  list?: ArrayLike<unknown>;
}

function columnCount(context: Context, widths: number[], entryCount: number): number {
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR.length, 0);
  const widest = widths.reduce((most, width) => Math.max(most, width), 0);
  const cell = widest + SEPARATOR.length;
  const room = context.breakLength - context.indent;
  const areAlike = total / cell > 5 || widest <= 6;
  if (cell * 3 >= room || !areAlike) return 1;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / entryCount), 1);
  const square = Math.round(Math.sqrt(CHARACTER_ASPECT * typicalCell * widths.length) / typicalCell);
  return Math.min(square, Math.floor(room / cell), Number(context.compact) * 4, MOST_COLUMNS);
}

function toRows(context: Context, entries: string[], list: ArrayLike<unknown>): string[] {
  // The last entry of a list that was cut says how many more there are, and gets its own row.
  const cells = entries.length > context.maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const count = columnCount(context, widths, entries.length);
  if (count <= 1) return entries;
  const columns = new Array<number>(count).fill(0);
  widths.forEach((width, i) => (columns[i % count] = Math.max(columns[i % count]!, width)));
  const alignsRight = entries.every((_, i) => typeof list[i] === "number" || typeof list[i] === "bigint");
  const rows: string[] = [];
  for (let first = 0; first < cells.length; first += count) {
    const row = cells.slice(first, first + count).map((cell, column, { length }) => {
      const gap = " ".repeat(columns[column]! - widths[first + column]!);
      if (column === length - 1) return alignsRight ? gap + cell : cell;
      return alignsRight ? gap + cell + SEPARATOR : cell + SEPARATOR + gap;
    });
    rows.push(row.join(""));
  }
  return rows.concat(entries.slice(cells.length));
}

function fits(context: Context, entries: string[], used: number, head: string): boolean {
  let length = used + entries.length;
  if (length + entries.length > context.breakLength || head.includes("\n")) return false;
  for (const entry of entries) length += (context.colors ? stripTerminalCodes(entry) : entry).length;
  return length <= context.breakLength;
}

/** The style of `compact: true`, where the closing brace never has its own line. */
function layOutDensely(context: Context, entries: string[], { head, open, close }: Frame): string {
  const start = head ? `${open} ${head}` : open;
  if (fits(context, entries, 0, head)) return `${start} ${entries.join(SEPARATOR)} ${close}`;
  const newLine = `\n${" ".repeat(context.indent + 2)}`;
  return `${start}${start.length === 1 ? " " : newLine}${entries.join(`,${newLine}`)} ${close}`;
}

export function layOut(context: Context, entries: string[], frame: Frame, level: number): string {
  const { compact, indent } = context;
  if (compact === true) return layOutDensely(context, entries, frame);
  const { head, open, close, list } = frame;
  const start = head ? `${head} ${open}` : open;
  let lines = entries;
  if (compact && compact >= 1) {
    if (list && entries.length >= FEWEST_ENTRIES_IN_COLUMNS) lines = toRows(context, entries, list);
    const isShallow = context.lastLevel - level < compact;
    const used = entries.length + indent + open.length + head.length + LINE_MARGIN;
    if (isShallow && lines.length === entries.length && fits(context, lines, used, head)) {
      const line = lines.join(SEPARATOR);
      if (!line.includes("\n")) return `${start} ${line} ${close}`;
    }
  }
  const newLine = `\n${" ".repeat(indent)}`;
  return `${start}${newLine}  ${lines.join(`,${newLine}  `)}${newLine}${close}`;
}
