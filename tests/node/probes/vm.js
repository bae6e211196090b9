const vm = require("node:vm");

function failure(work) {
  try {
    return work();
  } catch ({ name, code, message }) {
    return code ? { name, code, message } : { name };
  }
}

module.exports = {
  "a new context has its own globals, and none of Node's": () => [
    vm.runInNewContext("[typeof process, typeof require, typeof JSON, typeof setTimeout].join()"),
    vm.runInNewContext("[]") instanceof Array,
    Array.isArray(vm.runInNewContext("[]")),
  ],

  "variables pass both ways": () => {
    const sandbox = vm.createContext({ count: 1, gone: 1 });
    vm.runInContext("count++; var declared = 2; bare = 3; let hidden = 4; delete gone; function f() {}", sandbox);
    const first = [sandbox.count, sandbox.declared, sandbox.bare, sandbox.hidden, "gone" in sandbox, typeof sandbox.f];
    Object.assign(sandbox, { declared: 20, added: 100 });
    return [first, vm.runInContext("declared + hidden + added", sandbox), vm.isContext(sandbox), vm.isContext({})];
  },

  "a script may declare what its context has": () => {
    const sandbox = { a: 1, f: 2 };
    return [vm.runInNewContext("var a = a + 1; function f() { return 5 } a + f()", sandbox), sandbox.a, sandbox.f()];
  },

  "a function keeps its context after the run": () => {
    const sandbox = { total: 0 };
    const add = vm.runInNewContext("(n) => total += n", sandbox);
    add(2);
    sandbox.total *= 10;
    return [add(1), sandbox.total];
  },

  "a script runs many times, and in this context": () => {
    const script = new vm.Script("globalThis.vmRuns = (globalThis.vmRuns ?? 0) + 1");
    return [script.runInThisContext(), script.runInThisContext(), script.runInNewContext(), globalThis.vmRuns];
  },

  "an error names the script": () => {
    try {
      return vm.runInThisContext("\nnull.x", { filename: "rule.js", lineOffset: 10, displayErrors: false });
    } catch (error) {
      return [error.message, /at rule\.js:(\d+)/.exec(error.stack)[1]];
    }
  },

  "a timeout stops a loop that catches": () => [
    failure(() => vm.runInNewContext("for (;;) try { for (;;); } catch {}", {}, { timeout: 20 })),
    vm.runInNewContext("1 + 1", {}, { timeout: 60_000 }),
  ],

  compileFunction: () => [
    vm.compileFunction("return a + b + c", ["a", "b"], { contextExtensions: [{ c: 3 }] })(1, 2),
    vm.compileFunction("return x", [], { parsingContext: vm.createContext({ x: 7 }) })(),
  ],

  "bad input": () =>
    [
      () => new vm.Script("a b"),
      () => vm.runInContext("1", {}),
      () => vm.createContext(1),
      () => vm.runInNewContext("missing"),
      () => vm.runInNewContext("1", {}, { timeout: 0 }),
    ].map(failure),
};
