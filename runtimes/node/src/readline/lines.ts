// Cuts text that arrives in pieces into lines.

import { lines as native } from "../native/lines";

export class LineSplitter {
  /** The line so far. Each piece is searched once and joined once, however long the line gets. */
  #pieces: string[] = [];
  /** When the last piece ended in a carriage return, whose line feed may come next. */
  #returnAt: number | undefined;

  /** The lines that `text` completes. */
  split(text: string, crlfDelay: number): string[] {
    if (this.#returnAt !== undefined && text !== "") {
      if (text[0] === "\n" && Date.now() - this.#returnAt <= crlfDelay) text = text.slice(1);
      this.#returnAt = undefined;
    }
    if (text[text.length - 1] === "\r") this.#returnAt = Date.now();
    const lines = native.split(text);
    const rest = lines.pop()!;
    if (lines.length > 0 && this.#pieces.length > 0) {
      this.#pieces.push(lines[0]!);
      lines[0] = this.takeRest();
    }
    if (rest !== "") this.#pieces.push(rest);
    return lines;
  }

  /** What has no ending yet. */
  takeRest(): string {
    return this.#pieces.splice(0).join("");
  }
}
