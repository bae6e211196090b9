const assert = require("assert");
const { isDeepStrictEqual } = require("util");
const { outcomes, settled } = require("../support/outcomes.js");

const told = (results) =>
  results.map((error) => error && [error.name, error.code, error.message, error.operator, error.generatedMessage]);
const failures = (...checks) => told(outcomes(...checks));
const thrower = (error) => () => {
  throw error;
};
const cycle = (name) => ((self) => Object.assign(self, { self }))({ name });
const range = (length, changed) => Array.from({ length }, (_, i) => (changed.includes(i) ? -i : i));

const values = () => [
  ...[
    0,
    -0,
    NaN,
    "1",
    1,
    null,
    undefined,
    [1],
    ["1"],
    [1, 2],
    Object.assign([], { 1: 1 }),
    [undefined, 1],
    { 0: 1 },
    { a: 1 },
    { a: 1, b: 2 },
    { a: undefined },
    {},
  ],
  ...[
    { [Symbol.for("s")]: 1 },
    Object.create(null),
    new (class A {})(),
    new Date(0),
    new Date(1),
    /a/,
    /a/g,
    Object(1),
    new Error("a"),
    new TypeError("a"),
  ],
  ...[
    new Error("a", { cause: 1 }),
    new Set([1, {}]),
    new Set([{}, "1"]),
    new Set([1]),
    new Map([[{}, 1]]),
    new Map([[{}, 2]]),
    Buffer.of(1),
    Uint8Array.of(1),
  ],
  ...[
    Float32Array.of(0),
    Float32Array.of(-0),
    new ArrayBuffer(1),
    new URL("a:b"),
    new URL("a:c"),
    cycle("a"),
    cycle("b"),
    new WeakSet(),
  ],
];

function equalPairs(check) {
  return values().flatMap((left, i) =>
    values().flatMap((right, k) => (outcomes(() => check(left, right, "no"))[0] ? [] : `${i} ${k}`)),
  );
}

module.exports = {
  "strict equality": () => equalPairs((left, right) => !isDeepStrictEqual(left, right)),
  "loose equality": () => equalPairs(assert.deepEqual),
  "partial equality": () =>
    [
      [{ a: { b: 1, c: 2 } }, { a: { b: 1 } }],
      [
        [1, 2, 3],
        [1, 3],
      ],
      [
        [1, 2, 3],
        [3, 1],
      ],
      [new Set([{ a: 1, b: 2 }, 3]), new Set([{ a: 1 }])],
      [{ a: 1 }, { a: "1" }],
    ].map((pair) => outcomes(() => assert.partialDeepStrictEqual(...pair))[0]?.code),
  "messages show the difference": () =>
    failures(
      ...[
        [1, 2],
        [0, -0],
        ["a longer text", "a longer test"],
        ["two\nlines ".repeat(9), "two\nlanes ".repeat(9)],
        [
          { a: 1, b: [1, 2] },
          { a: 1, b: [1, 2, 3], c: 0 },
        ],
        [range(40, [3, 11, 30]), range(40, [])],
        [{}, []],
        [{ a: 1 }, { a: 1 }],
        [new Error("a"), new Error("b")],
      ].flatMap((pair) =>
        ["strictEqual", "deepStrictEqual", "notStrictEqual", "notDeepStrictEqual", "notDeepEqual"].map(
          (name) => () => assert[name](...pair),
        ),
      ),
      () => assert.equal(1, "2"),
      () => assert.notEqual(1, "1"),
      () => assert.deepEqual({ a: 1 }, { a: 2 }),
      () => assert.notStrictEqual("same", "same"),
      () => assert.strictEqual(1, 2, "own words"),
      () => assert.strictEqual(1, 2, new RangeError("own error")),
      () => assert.strictEqual(1),
      () => require("assert/strict").equal(1, "1"),
    ),
  "ok quotes its call": () =>
    failures(
      () => assert(1 > Math.abs(-2)),
      () => assert.ok(")".length === 2) || 1,
      () => assert.strict(0, "own words"),
      () => assert(),
    ),
  "other checks": () =>
    failures(
      () => assert.fail(),
      () => assert.fail("why"),
      () => assert.match("a", /b/),
      () => assert.doesNotMatch("a", /a/),
      () => assert.match(1, /1/),
      () => assert.ifError(new Error("passed on")),
      () => assert.ifError(null),
    ),
  throws: () =>
    failures(
      ...[
        undefined,
        TypeError,
        RangeError,
        /bad/,
        /good/,
        () => true,
        () => 1,
        { message: /bad/, name: "TypeError" },
        { message: "good", code: 1 },
        {},
        "bad",
      ].flatMap((expected) => [
        () => assert.throws(thrower(new TypeError("bad")), expected),
        () => assert.throws(() => {}, expected),
      ]),
      () => assert.doesNotThrow(thrower(new TypeError("bad")), TypeError, "note"),
      () => assert.doesNotThrow(thrower(new TypeError("bad")), RangeError),
    ),
  rejects: async () =>
    told(
      await settled(
        () => assert.rejects(Promise.reject(new Error("a")), { message: "a" }),
        () => assert.rejects(async () => {}),
        () => assert.rejects(() => 1),
        () => assert.doesNotReject(Promise.reject(new Error("a"))),
      ),
    ),
};
