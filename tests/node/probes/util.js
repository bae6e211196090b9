const util = require("util");
const { numbers, outcomes, settled } = require("../support/outcomes.js");

const described = ({ name, code, message }) => ({ name, code, message });

module.exports = {
  types: () =>
    [
      ...[
        new Map(),
        new Set().values(),
        new Date(),
        /a/,
        new TypeError(),
        Object.create(Error.prototype),
        Promise.resolve(),
        new Proxy([], {}),
        Object(1n),
      ],
      ...[
        Buffer.alloc(1),
        new Float32Array(1),
        new DataView(new ArrayBuffer(1)),
        new SharedArrayBuffer(1),
        async () => {},
        function* () {},
        new WeakMap(),
      ],
      ...[
        (function () {
          return arguments;
        })(),
        { [Symbol.toStringTag]: "Map" },
        null,
        "text",
      ],
    ].map((value) =>
      Object.keys(util.types)
        .filter((name) => util.types[name](value))
        .sort(),
    ),
  "promisify and callbackify": () =>
    settled(
      () =>
        util
          .promisify(function (a, done) {
            done(null, [this.b, a], "ignored");
          })
          .call({ b: 2 }, 1),
      () => util.promisify((done) => done(new Error("failed")))(),
      () => util.promisify(Object.assign(() => {}, { [util.promisify.custom]: () => "custom" }))(),
      () => util.promisify(setTimeout)(1, "later"),
      () => util.promisify(undefined),
      () => new Promise((resolve) => util.callbackify(async (a) => a + 1)(1, (...args) => resolve(args))),
      () => new Promise((resolve) => util.callbackify(() => Promise.reject(null))(resolve)),
    ),
  "deprecate warns once": async () => {
    const old = util.deprecate((a) => a + 1, "Use another.", "OLD1");
    const warning = require("events").once(process, "warning");
    return [old(1), old(2), described((await warning)[0])];
  },
  parseArgs: () => {
    const options = {
      verbose: { type: "boolean", short: "v" },
      name: { type: "string", short: "n", multiple: true },
      level: { type: "string", default: "1" },
    };
    const lines = [
      "-vnx --name=y z -- --rest",
      "--unknown",
      "--name",
      "--verbose=1",
      "--no-verbose",
      "--name --verbose",
    ];
    return outcomes(
      ...lines.map(
        (line) => () =>
          util.parseArgs({ args: line.split(" "), options, allowPositionals: true, allowNegative: true, tokens: true }),
      ),
      () => util.parseArgs({ args: ["--a", "b"], strict: false }),
      () => util.parseArgs({ args: ["stray"] }),
      () => util.parseArgs(),
    );
  },
  "small helpers": () =>
    outcomes(
      () => util.parseEnv("A=1\n# note\nexport B='two words' # more\nC=\"a\\nb\""),
      () => ((type) => [type.essence, [...type.params], `${type}`])(new util.MIMEType('Text/HTML; Charset="utf-8"')),
      () => util.diff(["a", "b"], ["a", "c"]),
      () => [util.styleText(["bold", "red"], "a", { validateStream: false }), util.styleText("red", "a")],
      () => util.styleText("mauve", "a"),
      () => util.stripVTControlCharacters("\x1b[1;31ma\x1b[0m \x1b]8;;https://a.example\x07b\x1b]8;;\x07"),
      () => [
        util.toUSVString("a\ud800"),
        util.debuglog("x").enabled,
        util.isArray([]),
        util._extend({ a: 1 }, { b: 2 }),
      ],
      () => [util.getSystemErrorName(-2), util.getSystemErrorMessage(-111), util.getSystemErrorName(-99999)],
      () => util.inherits(function () {}, undefined),
    ),
  "TextEncoder fills what room there is": () =>
    [0, 1, 2, 3, 6, 7, 20].map((size) => {
      const target = new Uint8Array(size);
      return [
        new TextEncoder().encodeInto("aé😀\ud800", target),
        target,
        new TextEncoder().encode("é\ud800".repeat(size)),
      ];
    }),
  "TextDecoder takes Unicode in pieces": () => {
    const next = numbers(5);
    const edges = [0, 0x41, 0x80, 0xbb, 0xbf, 0xc3, 0xd8, 0xdc, 0xe2, 0xef, 0xf0, 0x9f];
    return Array.from({ length: 400 }, (_, i) => {
      const bytes = Uint8Array.from({ length: next(8) }, () => edges[next(edges.length)]);
      const decoder = new TextDecoder(["utf-8", "utf-16le", "utf-16be"][i % 3], { fatal: i % 4 === 0 });
      const [text] = outcomes(
        () => decoder.decode(bytes.subarray(0, 3), { stream: true }) + decoder.decode(bytes.subarray(3)),
      );
      return [decoder.encoding, bytes, text.code ?? text];
    });
  },
  "TextDecoder's marks, labels and errors": () =>
    outcomes(
      ...[false, true].map(
        (ignoreBOM) => () => new TextDecoder("UTF8", { ignoreBOM }).decode(Buffer.from("\ufeffa\ufeff")),
      ),
      ...Object.entries({
        latin1: "80e9",
        gbk: "d6d0cec4",
        gb18030: "9439fc36",
        shift_jis: "93fa967b",
        "euc-kr": "c7d1",
        big5: "a4a4",
        "koi8-r": "c1",
        "utf-16": "fffe6100",
      }).map(([label, hex]) => () => [
        new TextDecoder(label).encoding,
        new TextDecoder(label).decode(Buffer.from(hex, "hex")),
      ]),
      () => new TextDecoder("utf-32"),
      () => new TextDecoder().decode("text"),
      () => described(outcomes(() => new TextDecoder("utf-8", { fatal: true }).decode(Buffer.of(0xff)))[0]),
      () => new TextDecoder().decode(),
    ),
  structuredClone: () => {
    const shared = new ArrayBuffer(4);
    const original = {
      date: new Date(0),
      map: new Map([[{}, new Set([/a/g])]]),
      holes: Object.assign([1], { 2: 3 }),
      views: [Buffer.from(shared), new Int16Array(shared, 2)],
      big: Object(1n),
      instance: new (class A {
        a = 1;
      })(),
    };
    original.self = original;
    const copy = structuredClone(original);
    const error = structuredClone(Object.assign(new RangeError("range", { cause: 1 }), { code: "lost" }));
    const moved = structuredClone(shared, { transfer: [shared] });
    const refused = outcomes(
      ...[{ f() {} }, Symbol("s"), new WeakMap(), Promise.resolve(), new URL("a:b")].map(
        (value) => () => structuredClone(value),
      ),
    );
    return [
      util.inspect(copy, { depth: 5 }),
      copy.views[0].buffer === copy.views[1].buffer,
      error,
      error.cause,
      moved.byteLength,
      shared.byteLength,
      refused.map(described),
    ];
  },
  "Blob and File": async () => {
    const blob = new Blob(["é", new Uint16Array([0x6261]), new Blob(["cd"]), 5], { type: "Text/Plain" });
    const file = new File([blob], "a.txt", { lastModified: 7 });
    const address = URL.createObjectURL(blob);
    return [
      [
        blob.size,
        blob.type,
        await blob.text(),
        await blob.slice(3, -1).bytes(),
        blob.slice(0, 1, "a/b").type,
        (await blob.arrayBuffer()).byteLength,
      ],
      [file.name, file.lastModified, file.type, file instanceof Blob, `${file}`, await structuredClone(blob).text()],
      [
        require("buffer").resolveObjectURL(address).size,
        URL.revokeObjectURL(address),
        require("buffer").resolveObjectURL(address),
      ],
      outcomes(
        () => new Blob("text"),
        () => new File([]),
      ),
    ];
  },
  "classes keep their names": () =>
    [
      "assert",
      "buffer",
      "console",
      "events",
      "readline",
      "readline/promises",
      "stream",
      "stream/web",
      "string_decoder",
      "url",
      "util",
    ].map((name) =>
      Object.keys(require(name))
        .filter((key) => /^[A-Z][a-z]|^URL|^MIME/.test(key) && !["Assert", "CallTracker"].includes(key))
        .sort()
        .map((key) => require(name)[key].name),
    ),
  DOMException: () => {
    const errors = [
      new DOMException("stopped", "AbortError"),
      new DOMException(),
      new DOMException("why", { name: "Own", cause: 1 }),
    ];
    return [
      errors.map((error) => [
        described(error),
        error.cause,
        error.stack.split("\n")[0],
        Object.keys(error),
        util.types.isNativeError(error),
      ]),
      [
        DOMException.ABORT_ERR,
        errors[0].TIMEOUT_ERR,
        described(structuredClone(errors[0])),
        util.inspect(errors[0]).split("\n")[0],
      ],
    ];
  },
  navigator: () => [
    navigator.userAgent,
    navigator.language,
    navigator.hardwareConcurrency > 0,
    navigator instanceof Navigator,
  ],
};
