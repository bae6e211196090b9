// The terminal codes that move the cursor and clear text.

import { codedError, invalidArgValue } from "../errors";

const START = "\x1b[";

export const CLEAR_SCREEN_DOWN = `${START}0J`;

export const clearLineCode = (direction: number) => `${START}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;

export function cursorToCode(x: unknown, y: unknown): string {
  if (Number.isNaN(x)) throw invalidArgValue("x", x);
  if (Number.isNaN(y)) throw invalidArgValue("y", y);
  if (typeof x === "number") return typeof y === "number" ? `${START}${y + 1};${x + 1}H` : `${START}${x + 1}G`;
  if (typeof y !== "number") return "";
  throw codedError(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
}

export function moveCursorCode(dx: number, dy: number): string {
  const move = (distance: number, back: string, forth: string) =>
    distance ? `${START}${Math.abs(distance)}${distance < 0 ? back : forth}` : "";
  return move(dx, "D", "C") + move(dy, "A", "B");
}
