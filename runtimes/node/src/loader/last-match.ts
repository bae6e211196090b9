// `RegExp.$1` and its like. Keeping the last match slows every regular expression down, so only a
// program that names one of them pays for it.

type Reader = (match: RegExpExecArray) => string | undefined;

const READERS: [names: string[], Reader][] = [
  [["input", "$_"], (match) => match.input],
  [["lastMatch", "$&"], (match) => match[0]],
  [["lastParen", "$+"], (match) => match.slice(1).at(-1)],
  [["leftContext", "$`"], (match) => match.input.slice(0, match.index)],
  [["rightContext", "$'"], (match) => match.input.slice(match.index + match[0].length)],
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((group): [string[], Reader] => [[`$${group}`], (match) => match[group]]),
];

let last: RegExpExecArray | undefined;

export function keepLastMatch(): void {
  const own = RegExp.prototype.exec;
  RegExp.prototype.exec = function exec(text) {
    const match: RegExpExecArray | null = own.call(this, text);
    // A copy, as programs shift their result.
    if (match) last = Object.assign(match.slice(), { index: match.index, input: match.input }) as RegExpExecArray;
    return match;
  };
  for (const [names, read] of READERS) {
    const descriptor = { get: () => (last && read(last)) ?? "", set() {}, configurable: true };
    for (const name of names) Object.defineProperty(RegExp, name, descriptor);
  }
}
