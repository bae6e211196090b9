function message(work) {
  try {
    return ["no error", work()];
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

/** The header, and the first frames of this file without their columns. */
function outline(stack, count) {
  const [header, ...frames] = stack.split("\n    at ");
  const own = frames.filter((frame) => frame.includes(__filename)).slice(0, count);
  return [header, ...own.map((frame) => frame.replace(__filename, "FILE").replace(/:\d+(\)?)$/, "$1"))];
}

const [nothing, none, object, list] = [undefined, null, { inner: {}, number: 1 }, [1]];

module.exports = {
  "a property of nothing": () =>
    [() => nothing.name, () => none[0], () => object.inner.a.b, () => (nothing.name = 1)].map(message),

  "what is not a function": () =>
    [
      () => object.missing(),
      () => object.inner.go(1, "two"),
      () => object.number.map((item) => item * 2),
      () => list.map((item) => item).last(object.inner),
      () => nothing(object),
      () => "é" + object["key"]({ list }),
      () => String(object.number.trim()),
      () => new object.Thing(1),
    ].map(message),

  "what is not iterable": () =>
    [
      () => {
        for (const item of object.items) return item;
      },
      () => {
        for (const item of object) return item;
      },
      () => [...object.number],
      () => Array.from(nothing),
    ].map(message),

  "built-in functions": () =>
    [
      () => new Date(NaN).toISOString(),
      () => new Array(-1),
      () => (1).toFixed(101),
      () => [].reduce(Math.max),
      () => JSON.stringify(1n),
      () => decodeURIComponent("%"),
      () => 1n + object.number,
      () => 1n / 0n,
      () => `${Symbol()}`,
      () => `${Object.create(null)}`,
      () => Map(),
      () => "a".replaceAll(/a/, ""),
      () => new DataView(new ArrayBuffer(1)).getInt32(0),
    ].map(message),

  "classes and early use": () => {
    class Plain {}
    const early = () => late;
    const messages = [() => Plain(), early].map(message);
    const late = 1;
    return messages;
  },

  "a program's own words stay": () => [new TypeError("not a function"), new Error("invalid array length")],

  "JSON.parse, for every cut and one-character change of a text": () => {
    const text = '{"a": [1.5e+3, -0, true, null],\r\n "b\\u00e9\\n": {"c": "d"}, "e": []}';
    const texts = [undefined, {}, "NaN", "<html>", "1 2", "01", '"\\é"', '"\\€"', "[".repeat(50)];
    for (let at = 0; at < text.length; at++) {
      texts.push(text.slice(0, at));
      for (const other of ["", ...'x"1,\n}']) texts.push(text.slice(0, at) + other + text.slice(at + 1));
    }
    return texts.map((text) => message(() => JSON.parse(text)));
  },

  "a reviver's error passes": () =>
    message(() =>
      JSON.parse("1", () => {
        throw new SyntaxError("mine");
      }),
    ),

  "a stack has the header, and each function with its line": () => {
    function inner() {
      return new RangeError("too far");
    }
    function outer() {
      return [inner()][0];
    }
    return outline(outer().stack, 2);
  },

  "a subclass names itself, and starts at its `new`": () => {
    class Base extends Error {}
    class Refused extends Base {
      constructor() {
        super("no");
        this.name = "Refused";
      }
    }
    function refuse() {
      return new Refused();
    }
    return outline(refuse().stack, 1);
  },

  "`stack` is an own property that can be set": () => {
    const error = new Error("a", { cause: 1 });
    const before = [Object.getOwnPropertyNames(new Error("a")), Object.keys(error), JSON.stringify(error)];
    error.stack = 5;
    const frozen = Object.freeze(new Error("cold"));
    return [before, error.stack, Object.keys(error), Object.create(error).stack, frozen.stack.split("\n")[0]];
  },

  "captureStackTrace leaves out frames": () => {
    function helper(above) {
      const target = { name: "Mine", message: "made" };
      Error.captureStackTrace(target, above);
      return target.stack;
    }
    function caller(above) {
      return [helper(above)][0];
    }
    return [undefined, helper, message].map((above) => outline(caller(above), 1));
  },

  "prepareStackTrace gets call sites": () => {
    const original = Error.prepareStackTrace;
    Error.prepareStackTrace = (_, sites) => sites;
    function where() {
      return new Error().stack[0];
    }
    const site = where();
    Error.prepareStackTrace = original;
    const asked = "getFunctionName getLineNumber isEval isNative isConstructor getTypeName getMethodName getEvalOrigin";
    return [site.getFileName() === __filename, ...asked.split(" ").map((name) => site[name]())];
  },

  stackTraceLimit: () => {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    const { stack } = new TypeError("bare");
    Error.stackTraceLimit = limit;
    return [limit, stack];
  },

  "deep recursion has a stack": () => {
    const dive = () => dive() + 1;
    try {
      return dive();
    } catch (error) {
      return error.stack.split("\n")[0];
    }
  },
};
