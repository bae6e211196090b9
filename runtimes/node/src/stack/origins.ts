// From a position as the engine reports it to one in the author's file.

import { wrappedTexts } from "../loader/code";
import { image, notesOf, pathOf, unitNamed } from "../loader/image";
import { COMMONJS_HEAD, type Notes, type Unit } from "../loader/shared/format.js";
import { join } from "../loader/shared/paths.js";
import { urlOf } from "../loader/urls";

export interface Origin {
  file: string;
  line: number;
  column: number;
}

/** For each generated line: its text in the map, and the source, line and column as they stand at its start. */
type MapLines = [segments: string, source: number, line: number, column: number][];

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const read = new Map<Unit, Notes & { lines?: MapLines; texts?: string[] }>();

export function notesFor(unit: Unit) {
  let notes = read.get(unit);
  if (!notes) read.set(unit, (notes = notesOf(unit)));
  return notes;
}

/** The column in the file's own text. */
export function unwrapped(name: string, line: number, column: number): number {
  const unit = unitNamed(name);
  const isWrapped = unit ? !unit.isModule : wrappedTexts.has(name);
  return line === 1 && isWrapped ? Math.max(1, column - COMMONJS_HEAD.length) : column;
}

export function originOf(name: string, line: number, column: number): Origin {
  column = unwrapped(name, line, column);
  const unit = unitNamed(name);
  if (!unit) return { file: name === "<input>" ? "<anonymous>" : name, line, column };
  const origin = { file: pathOf(name), line, column, ...(unit.isMapped && mapped(unit, line, column)) };
  return unit.isModule ? { ...origin, file: urlOf(origin.file) } : origin;
}

function mapped(unit: Unit, line: number, column: number): Partial<Origin> | undefined {
  const notes = notesFor(unit);
  const texts = (notes.texts ??= notes.mappings!.split(";"));
  const lines = (notes.lines ??= [[texts[0]!, 0, 0, 0]]);
  while (lines.length < Math.min(line, texts.length)) {
    const [, ...state] = advance(lines.at(-1)!, Infinity);
    lines.push([texts[lines.length]!, ...state]);
  }
  const start = lines[line - 1];
  if (!start?.[0]) return undefined;
  const [, source, originalLine, originalColumn] = advance(start, column - 1);
  const file = notes.sources?.[source];
  return {
    line: originalLine + 1,
    column: originalColumn + 1,
    ...(file && { file: join(pathOf(image().project), file) }),
  };
}

/** Applies the line's first segment, and the others up to `until`. */
function advance([segments, source, line, column]: MapLines[number], until: number): MapLines[number] {
  let generated = 0;
  for (const [index, segment] of (segments ? segments.split(",") : []).entries()) {
    const [step = 0, sourceStep = 0, lineStep = 0, columnStep = 0] = numbersIn(segment);
    generated += step;
    if (generated > until && index > 0) break;
    source += sourceStep;
    line += lineStep;
    column += columnStep;
  }
  return [segments, source, line, column];
}

/** Each digit has five bits and a sixth for "more"; a number's lowest bit is its sign. */
function numbersIn(segment: string): number[] {
  const numbers = [];
  let [value, shift] = [0, 0];
  for (let index = 0; index < segment.length; index++) {
    const digit = BASE64.indexOf(segment[index]!);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = shift = 0;
  }
  return numbers;
}
