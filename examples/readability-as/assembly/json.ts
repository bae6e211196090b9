// A JSON reader that returns null for bad input. AssemblyScript has no `catch`, so one that
// throws would end the tool.

/** The host's own limit. It keeps the recursion within the stack. */
const MAX_DEPTH = 512;
const ESCAPE_LETTERS = '"\\/bfnrt';
const ESCAPED = '"\\/\b\f\n\r\t';
const BAD_ESCAPE = -1;
const WHITESPACE = " \t\r\n";
const DIGITS = "0123456789";
const HEX_DIGITS = "0123456789abcdefABCDEF";
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

export enum Kind {
  Missing,
  Null,
  Boolean,
  Number,
  String,
  Array,
  Object,
}

export class Json {
  /** A string's contents. */
  text: string = "";
  items: Json[] | null = null;
  members: Map<string, Json> | null = null;
  source: string = "";
  start: i32 = 0;
  end: i32 = 0;

  constructor(public kind: Kind) {}

  /** The value as it was written, with no digit lost. */
  get spelling(): string {
    return this.source.slice(this.start, this.end);
  }

  get(key: string): Json {
    const members = this.members;
    return members && members.has(key) ? members.get(key) : new Json(Kind.Missing);
  }
}

export function parse(source: string): Json | null {
  const reader = new Reader(source);
  const value = reader.value(0);
  return reader.position == source.length ? value : null;
}

export function quote(text: string): string {
  const parts = ['"'];
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    // Half of a surrogate pair has no UTF-8 form, so both halves are escaped.
    const isSurrogate = code >= 0xd800 && code <= 0xdfff;
    if (code >= SPACE && code != QUOTE && code != BACKSLASH && !isSurrogate) continue;
    parts.push(text.slice(start, index) + "\\u" + code.toString(16).padStart(4, "0"));
    start = index + 1;
  }
  return parts.join("") + text.slice(start) + '"';
}

class Reader {
  position: i32 = 0;

  constructor(private source: string) {}

  /** Also takes the space on both sides. */
  value(depth: i32): Json | null {
    this.takeAll(WHITESPACE);
    const start = this.position;
    const value = depth < MAX_DEPTH ? this.bareValue(depth) : null;
    if (!value) return null;
    value.source = this.source;
    value.start = start;
    value.end = this.position;
    this.takeAll(WHITESPACE);
    return value;
  }

  private bareValue(depth: i32): Json | null {
    if (this.take('"')) return this.string();
    if (this.take("{")) return this.object(depth);
    if (this.take("[")) return this.array(depth);
    if (this.take("null")) return new Json(Kind.Null);
    if (this.take("true") || this.take("false")) return new Json(Kind.Boolean);
    return this.number();
  }

  private object(depth: i32): Json | null {
    const object = new Json(Kind.Object);
    const members = new Map<string, Json>();
    object.members = members;
    this.takeAll(WHITESPACE);
    if (this.take("}")) return object;
    do {
      const key = this.value(depth + 1);
      if (!key || key.kind != Kind.String || !this.take(":")) return null;
      const member = this.value(depth + 1);
      if (!member) return null;
      members.set(key.text, member);
    } while (this.take(","));
    return this.take("}") ? object : null;
  }

  private array(depth: i32): Json | null {
    const array = new Json(Kind.Array);
    const items = new Array<Json>();
    array.items = items;
    this.takeAll(WHITESPACE);
    if (this.take("]")) return array;
    do {
      const item = this.value(depth + 1);
      if (!item) return null;
      items.push(item);
    } while (this.take(","));
    return this.take("]") ? array : null;
  }

  private number(): Json | null {
    this.take("-");
    if (!this.take("0") && !this.takeAll(DIGITS)) return null;
    if (this.take(".") && !this.takeAll(DIGITS)) return null;
    if (this.takeOne("eE")) {
      this.takeOne("+-");
      if (!this.takeAll(DIGITS)) return null;
    }
    return new Json(Kind.Number);
  }

  private string(): Json | null {
    // Strings are UTF-16, so the escaped halves of a surrogate pair join by themselves.
    const codes = new Array<u16>();
    let code: i32;
    while ((code = this.source.charCodeAt(this.position++)) != QUOTE) {
      if (code < SPACE) return null; // The end of the source reads as -1.
      if (code == BACKSLASH) code = this.escape();
      if (code == BAD_ESCAPE) return null;
      codes.push(u16(code));
    }
    const string = new Json(Kind.String);
    string.text = String.UTF16.decodeUnsafe(codes.dataStart, codes.length * sizeof<u16>());
    return string;
  }

  private escape(): i32 {
    if (this.takeOne(ESCAPE_LETTERS)) {
      return ESCAPED.charCodeAt(ESCAPE_LETTERS.indexOf(this.source.charAt(this.position - 1)));
    }
    if (!this.take("u")) return BAD_ESCAPE;
    const start = this.position;
    while (this.position < start + 4) if (!this.takeOne(HEX_DIGITS)) return BAD_ESCAPE;
    return i32.parse(this.source.slice(start, this.position), 16);
  }

  private take(text: string): bool {
    const found = this.source.startsWith(text, this.position);
    if (found) this.position += text.length;
    return found;
  }

  private takeOne(choices: string): bool {
    const atEnd = this.position >= this.source.length;
    const found = !atEnd && choices.includes(this.source.charAt(this.position));
    if (found) this.position++;
    return found;
  }

  private takeAll(choices: string): bool {
    const start = this.position;
    while (this.takeOne(choices));
    return this.position > start;
  }
}
