// V8's message for text that is not JSON. It is worked out only after the engine has refused the text.

/** How much of the text a message shows on each side. */
const CONTEXT = 10;
const SHOWN_WHOLE = ["undefined", "NaN", "Infinity", "[object Object]"];
const SPACE = /[ \t\r\n]*/y;
const DIGITS = /\d*/y;
// eslint-disable-next-line no-control-regex
const PLAIN_CHARACTERS = /[^"\\\x00-\x1f]*/y;
const HEX_DIGITS = /[\da-f]{0,4}/iy;

class Scanner {
  #at = 0;

  constructor(private readonly text: string) {}

  /** Throws the message. It keeps its own stack, as the text may nest deeply. */
  scan(): void {
    const open: string[] = [];
    do {
      if (this.#opens(open)) continue;
      while (open.length > 0 && !this.#continues(open.at(-1)!)) open.pop();
    } while (open.length > 0);
    if (this.#peek() !== undefined) throw `Unexpected non-whitespace character after JSON ${this.#place()}`;
  }

  /** Reads a whole value, or the start of one that has members. */
  #opens(open: string[]): boolean {
    const first = this.#peek();
    if (first === "{" || first === "[") {
      this.#at++;
      if (this.#take(first === "{" ? "}" : "]")) return false;
      if (first === "{") this.#key("Expected property name or '}'");
      open.push(first);
      return true;
    }
    const word = ["true", "false", "null"].find((word) => word[0] === first);
    if (first === '"') this.#string();
    else if (first === "-" || isDigit(first)) this.#number();
    else if (!word) this.#unexpected();
    else this.#word(word);
    return false;
  }

  #word(word: string): void {
    for (const letter of word) {
      if (this.text[this.#at] !== letter) this.#unexpected();
      this.#at++;
    }
  }

  #continues(opener: string): boolean {
    if (this.#take(",")) {
      if (opener === "{") this.#key("Expected double-quoted property name");
      return true;
    }
    if (this.#take(opener === "{" ? "}" : "]")) return false;
    this.#fail(opener === "{" ? "Expected ',' or '}' after property value" : "Expected ',' or ']' after array element");
  }

  #key(expectation: string): void {
    if (this.#peek() !== '"') this.#fail(expectation);
    this.#string();
    if (!this.#take(":")) this.#fail("Expected ':' after property name");
  }

  #string(): void {
    for (this.#at++; ;) {
      this.#skip(PLAIN_CHARACTERS);
      const next = this.text[this.#at];
      if (next === '"') return void this.#at++;
      if (next !== "\\")
        this.#fail(next === undefined ? "Unterminated string" : "Bad control character in string literal");
      const escaped = this.text[++this.#at];
      if (escaped === undefined || escaped > "\xff") this.#unexpected();
      if (!'"\\/bfnrtu'.includes(escaped)) this.#fail("Bad escaped character");
      this.#at++;
      if (escaped === "u" && this.#skip(HEX_DIGITS) < 4) this.#fail("Bad Unicode escape");
    }
  }

  #number(): void {
    const { text } = this;
    if (text[this.#at] === "-") this.#at++;
    if (text[this.#at] === "0") {
      if (isDigit(text[++this.#at])) this.#unexpected();
    } else if (this.#skip(DIGITS) === 0) this.#fail("No number after minus sign");
    if (text[this.#at] === ".") {
      this.#at++;
      if (this.#skip(DIGITS) === 0) this.#fail("Unterminated fractional number");
    }
    if (this.#skip(/([eE][+-]?)?/y) > 0 && this.#skip(DIGITS) === 0) this.#fail("Exponent part is missing a number");
  }

  #skip(pattern: RegExp): number {
    const start = (pattern.lastIndex = this.#at);
    pattern.test(this.text);
    return (this.#at = pattern.lastIndex) - start;
  }

  #peek(): string | undefined {
    if (this.text[this.#at]! <= " ") this.#skip(SPACE);
    return this.text[this.#at];
  }

  #take(token: string): boolean {
    return this.#peek() === token && ++this.#at > 0;
  }

  #place(): string {
    const lines = this.text.slice(0, this.#at).split(/\r\n?|\n/);
    return `at position ${this.#at} (line ${lines.length} column ${lines.at(-1)!.length + 1})`;
  }

  #fail(what: string): never {
    throw `${what} in JSON ${this.#place()}`;
  }

  #unexpected(): never {
    const [{ text }, at] = [this, this.#at];
    const token = text[at];
    if (token === undefined) throw "Unexpected end of JSON input";
    if (token === '"') this.#fail("Unexpected string");
    if (token === "-" || isDigit(token)) this.#fail("Unexpected number");
    if (SHOWN_WHOLE.includes(text)) throw `"${text}" is not valid JSON`;
    const isLong = text.length > 2 * CONTEXT;
    const cutsStart = isLong && at >= CONTEXT;
    const cutsEnd = isLong && (!cutsStart || at < text.length - CONTEXT);
    const shown = text.slice(cutsStart ? at - CONTEXT : 0, cutsEnd ? at + CONTEXT : undefined);
    throw `Unexpected token '${token}', ${cutsStart ? "..." : ""}"${shown}"${cutsEnd ? "..." : ""} is not valid JSON`;
  }
}

const isDigit = (character = "") => character >= "0" && character <= "9";

/** Gives nothing for valid JSON. */
export function jsonFault(text: string): string | undefined {
  try {
    return void new Scanner(text).scan();
  } catch (message) {
    return message as string;
  }
}
