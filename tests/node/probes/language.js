function thrown(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}

module.exports = {
  "searching strings of every make": () => {
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const text = (letters, length) => Array.from({ length }, () => letters[below(letters.length)]).join("");
    const alphabets = ["ab\n", "aé\0", "ab中š", "a\ud83d\ude00"];
    // The engine keeps long slices and sums apart from plain strings.
    const shapes = [(whole) => whole, (whole) => whole.slice(below(40)), (whole) => whole + whole.slice(1)];
    return Array.from({ length: 400 }, () => {
      const whole = shapes[below(3)](text(alphabets[below(4)], [0, 1, 9, 3000, 9000][below(5)]));
      const part = below(4) ? text(alphabets[below(4)], below(8)) : whole.slice(below(99), 2000);
      const from = [undefined, -1, below(50), whole.length, 1e6, 1.5, "2"][below(7)];
      return [whole.indexOf(part, from), whole.includes(part, from), whole.split(part).length];
    });
  },

  "searches that convert their arguments": () => [
    "a1undefined".indexOf(),
    "a1".includes(1),
    String.prototype.indexOf.call(123, 2),
    "abc".split("x", 0),
    "".split(""),
    thrown(() => "a".includes(/a/)),
    ["indexOf", "includes", "split"].map((name) => [""[name].name, ""[name].length]),
    Object.keys(String.prototype),
  ],

  "the last match": () => {
    const read = () => [
      RegExp.$1,
      RegExp.$2,
      RegExp.$9,
      RegExp.lastMatch,
      RegExp.lastParen,
      RegExp["$`"],
      RegExp["$'"],
    ];
    const steps = [
      () => /(y+)(z)?/.test("a-yyyy-MM"),
      () => /none/.test("kept"),
      () => /(b)(c)/.exec("abcd").shift(),
      () => "k1 k2".replace(/k(\d)/g, () => RegExp.$1.length),
      () => "x=1".match(/(\w)=(\d)/).length,
    ];
    return steps.map((step) => [step(), read()]);
  },

  atomics: () => {
    const [cells, big] = [new Int32Array(new SharedArrayBuffer(8)), new BigInt64Array(1)];
    const olds = ["store", "add", "sub", "or", "and", "xor", "exchange"].map((name, at) =>
      Atomics[name](cells, 0, at + 5),
    );
    const swaps = [
      Atomics.compareExchange(cells, 0, 1, 2),
      Atomics.compareExchange(cells, 0, 11, 2),
      Atomics.add(big, 0, 2n),
    ];
    const waits = [Atomics.wait(cells, 0, 3), Atomics.wait(cells, 1, 0, 1), Atomics.notify(cells, 0)];
    const mistakes = [thrown(() => Atomics.load(cells, 2)), thrown(() => Atomics.load(new Float32Array(1), 0))];
    return [olds, swaps, waits, mistakes, Atomics.load(cells, 0), big[0]];
  },
};
