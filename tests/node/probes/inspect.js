const { Console } = require("console");
const { format, formatWithOptions, inspect } = require("util");
const { numbers, outcomes } = require("../support/outcomes.js");

const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));
const withStack = (error, head = `${error.name}: ${error.message}`) =>
  Object.assign(error, { stack: `${head}\n    at f (a.js:1:1)` });

class Point {
  x = 1;
  get norm() {
    return 2;
  }
}
class Tagged {
  get [Symbol.toStringTag]() {
    return "Label";
  }
}
class Failure extends Error {}

function values() {
  const cycle = { name: "a", list: [] };
  cycle.list.push(cycle, { back: cycle.list });
  const rejected = Promise.reject(3);
  rejected.catch(() => {});
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  return [
    [undefined, null, -0, 1e21, 12345.678901, -1234567n, NaN, Symbol("s"), true],
    ["it's", `"it's"`, "`\"'", "\n\t\0\x7f\x9f\\\ud800😀", "line\n".repeat(30), { text: "word ".repeat(30) }],
    {
      "a-b": 1,
      $: 2,
      3: 3,
      [Symbol("k")]: 4,
      ["__proto__"]: 5,
      nested: { a: { b: { c: [] }, d: [1], e: new Point() } },
    },
    [
      Object.assign([1], { 3: 4, extra: true }),
      new Array(200),
      Object.assign([], { 150: 1 }),
      new (class List extends Array {})(2).fill(0),
    ],
    ...[
      range(7),
      range(120, (i) => i ** 3),
      range(30, (i) => "ab".repeat(i % 5)),
      range(20, (i) => "日本".repeat(i % 3)),
      range(8, (i) => ({ i })),
    ],
    [
      new Map([[{ a: 1 }, new Set([1, "x"])]]),
      new Set(range(110)),
      new Map(),
      new Map([[1, 2]]).entries(),
      new Map([[1, 2]]).keys(),
      new Set([1]).values(),
    ],
    [
      new Date(0),
      new Date(NaN),
      /a/gi,
      Object.assign(/b/, { c: 1 }),
      Object(1),
      Object("ab"),
      Object(Symbol("y")),
      Object(2n),
    ],
    [
      new Uint8Array(3),
      new Float64Array([-0, 1.5]),
      new BigInt64Array(1),
      new ArrayBuffer(3),
      new DataView(new ArrayBuffer(2)),
      new Int8Array(0),
    ],
    [Promise.resolve({ a: 1 }), new Promise(() => {}), rejected, new Proxy({ a: 1 }, {}), revoked.proxy],
    [
      new Point(),
      new Tagged(),
      Object.create(null),
      Object.assign(Object.create(null), { a: 1 }),
      Object.create({ a: 1 }),
      Object.create(Object.create(null)),
    ],
    {
      get a() {
        return 1;
      },
      set b(_) {},
      get c() {
        return { d: 1 };
      },
      set c(_) {},
    },
    { [inspect.custom]: (depth, options) => `custom\n${depth} ${options.stylize("x", "number")}` },
    { inner: { [inspect.custom]: () => ({ replaced: true }) } },
    cycle,
  ];
}

function randomValue(next, depth) {
  const kind = next(depth > 0 ? 6 : 3);
  if (kind < 3) return [next(10 ** next(7)), "x".repeat(next(24)), null][kind];
  const items = range(next(depth > 1 ? 4 : 12), () => randomValue(next, depth - 1));
  return kind === 3
    ? items
    : kind === 4
      ? new Set(items)
      : Object.fromEntries(items.map((item, i) => [`key${i}`, item]));
}

function logged(use, options) {
  const written = [];
  const stream = (name) =>
    Object.assign(new (require("stream").Writable)(), {
      _write: (chunk, _, done) => (written.push(`${name} ${chunk}`), done()),
    });
  use(new Console({ stdout: stream("out"), stderr: stream("err"), ...options }));
  return written;
}

const OPTIONS = {
  "by default": {},
  "without limits": { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity },
  "within tight limits": { depth: 0, maxArrayLength: 2, maxStringLength: 3 },
  "in colour": { colors: true },
  "a line to an entry": { compact: false, sorted: true, getters: true, numericSeparator: true },
  densely: { compact: true, breakLength: 40, showProxy: true },
};

module.exports = {
  ...Object.fromEntries(
    Object.entries(OPTIONS).map(([name, options]) => [
      `values ${name}`,
      () => values().map((value) => inspect(value, options)),
    ]),
  ),
  "nested data wraps at the same places": () =>
    range(150, (seed) => inspect(randomValue(numbers(seed * 7919 + 1), 4), { depth: seed % 5 })),
  "functions and built-in objects": () =>
    [
      [
        function named() {},
        () => {},
        async function* both() {},
        Point,
        Failure,
        class {},
        Object.assign(function f() {}, { a: 1 }),
        Math.max,
      ],
      [
        new WeakSet(),
        new WeakMap(),
        (function () {
          return arguments;
        })(1),
        (function* () {})(),
        Math,
        JSON,
      ],
      [Buffer.from("abc"), Buffer.alloc(60), Buffer.alloc(0), Object.assign(Buffer.alloc(1), { a: 1 })],
      [new URL("https://a.example/b?c=d#e"), new URLSearchParams(), new AbortController(), new Blob(["a"])],
      new (require("events"))(),
    ].map((value) => inspect(value)),
  "hidden properties": () =>
    [[1], new Point(), new Uint8Array(1), Object.defineProperty({}, "a", { value: 1 }), Object("a")].map((value) =>
      inspect(value, true),
    ),
  errors: () =>
    [
      withStack(new TypeError("bad")),
      { nested: Object.assign(withStack(new Error("coded")), { code: "E_X" }) },
      withStack(new Failure("subclass")),
      withStack(new Error("outer", { cause: withStack(new RangeError("inner")) })),
      withStack(new AggregateError([withStack(new Error("one"))], "many")),
      Object.assign(withStack(new Error("renamed")), { name: "Other" }),
      Object.assign(new Error("no stack"), { stack: "" }),
    ].map((error) => inspect(error)),
  format: () => [
    ...["s", "d", "i", "f", "j", "O", "c", "x"].map((letter) =>
      [
        "12.5px",
        -0,
        null,
        undefined,
        { a: { b: 1 } },
        [1],
        new Point(),
        { toString: () => "own" },
        Buffer.from("1"),
      ].map((value) => format(`<%${letter}>`, value)),
    ),
    [
      format("%s %d %i", 1n, 2n, Symbol()),
      format("%o", [1]),
      format("%% %s %s", 1),
      format("%%"),
      format(1, "a", {}),
      format("a", "b", 1),
      format(),
    ],
    [
      format("%s", new Date(0).constructor.name),
      formatWithOptions({ colors: true }, "%s", 1, 2),
      format("%j", values().at(-1)),
      format("%s", new URL("a:b")),
    ],
  ],
  "console's levels, groups and counters": () =>
    logged((console) => {
      console.log("%s=%d", "a", 1, { b: 2 });
      console.group("group");
      console.error("two\nlines");
      console.groupEnd();
      console.dir({ a: { b: 1 } }, { depth: 0 });
      console.assert(true, "silent");
      console.assert(false, "failed %d", 1);
      console.assert(false);
      for (const label of [undefined, "x", undefined]) console.count(label);
      console.countReset();
      console.count();
      (0, console.info)();
    }),
  "console.table": () =>
    logged((console) => {
      console.table([{ a: 1, b: "日本" }, { a: { x: 1, y: 2, z: 3 }, c: [1, 2, 3, 4] }, 5]);
      console.table({ row: { a: 1, b: 2 } }, ["b", "z"]);
      for (const data of [new Map([["k", 1]]), new Set(["v"]), [], "text"]) console.table(data);
    }),
  "console's timers and options": () => [
    logged((console) => (console.time("t"), console.timeLog("t", 1), console.timeEnd("t"))).map((line) =>
      line.replace(/[\d.]+m?s/, "TIME"),
    ),
    logged((console) => (console.group(), console.log({ a: { b: 1 } })), {
      groupIndentation: 4,
      inspectOptions: { depth: 0 },
      colorMode: true,
    }),
    outcomes(
      () => new Console({}),
      () => console instanceof Console,
      () => require("console") === console,
      () => Object.keys(console).sort(),
    ),
  ],
};
