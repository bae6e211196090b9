const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");
const timers = require("node:timers/promises");
const { promisify } = require("node:util");

/** Starts `body` as a task of its own, and gives what it has logged when it calls `done`. */
const logged = (body) => () =>
  new Promise((resolve) => {
    const log = [];
    setImmediate(
      body,
      (entry) => void log.push(entry),
      () => resolve(log),
    );
  });
const failure = (promise) =>
  promise.then(
    () => "no failure",
    (error) => error,
  );
const thrown = (action) => failure((async () => action())());

module.exports = {
  "ticks come before promises, and both before the next task": logged((log, done) => {
    setImmediate(() => (log("immediate 1"), process.nextTick(log, "its tick"), queueMicrotask(() => log("its job"))));
    setImmediate(() => (log("immediate 2"), done()));
    Promise.resolve().then(() => (log("job 1"), process.nextTick(log, "tick of a job")));
    queueMicrotask(() => log("job 2"));
    process.nextTick(() => (log("tick 1"), process.nextTick(log, "tick of a tick")));
    (async () => {
      await null;
      log("await");
    })();
  }),

  "within a timer, an immediate comes before another timer": logged((log, done) => {
    setTimeout(() => {
      setTimeout(() => (log("timer"), done()));
      setImmediate(log, "immediate");
    });
  }),

  "timers run by their time, and then in the order of their making": logged((log, done) => {
    for (const [index, delay] of [400, 0, 200, "1", NaN, 200, undefined].entries()) setTimeout(log, delay, index);
    setTimeout(done, 400);
  }),

  "many timers, of which some are cleared": logged((log, done) => {
    const all = Array.from({ length: 300 }, (_, index) => setTimeout(log, 5, index));
    all.forEach((timer, index) => (index * 7919) % 3 && clearTimeout(index % 2 ? timer : +timer));
    setTimeout(done, 5);
  }),

  "an interval repeats until it is cleared, and a timer can be refreshed": logged((log, done) => {
    let count = 0;
    const interval = setInterval(function () {
      log([++count, this === interval]);
      if (count < 3) return;
      clearInterval(interval);
      const timer = setTimeout(() => (log(++count), count < 5 ? timer.refresh() : done()));
    });
  }),

  "a cleared immediate does not run": logged((log, done) => {
    setImmediate(() => clearImmediate(second));
    const second = setImmediate(log, "cleared");
    setImmediate(() => (log(second.hasRef()), done()));
  }),

  "a timer's object": async () => {
    const timer = setTimeout(() => {}, 1000);
    const facts = [
      timer.constructor.name,
      timer.hasRef(),
      timer.unref().hasRef(),
      timer._idleTimeout,
      timer._destroyed,
    ];
    return [
      facts,
      timer.close()._destroyed,
      await thrown(() => setTimeout("code")),
      await thrown(() => process.nextTick()),
    ];
  },

  "timers as promises": async () => {
    const controller = new AbortController();
    const { signal } = controller;
    const aborted = failure(timers.setTimeout(60_000, "never", { signal }));
    const ticks = [];
    const repeating = async () => {
      for await (const tick of timers.setInterval(1, "tick", { signal }))
        if (ticks.push(tick) === 2) controller.abort("why");
    };
    const values = [
      await timers.setTimeout(1, "a"),
      await timers.setImmediate("b"),
      await promisify(setTimeout)(1, "c"),
    ];
    return [values, await failure(repeating()), ticks[0], await aborted, (await aborted).cause];
  },

  "a store follows awaits, timers and ticks of calls that overlap": () => {
    const storage = new AsyncLocalStorage();
    const shared = timers.setTimeout(1);
    const later = (schedule) => new Promise((resolve) => schedule(() => resolve(storage.getStore())));
    async function* values() {
      await shared;
      yield storage.getStore();
    }
    const follow = async () => {
      await shared;
      const seen = [storage.getStore(), await shared.then(() => storage.getStore())];
      for (const schedule of [setTimeout, setImmediate, process.nextTick, queueMicrotask])
        seen.push(await later(schedule));
      for await (const value of values()) seen.push(value);
      return [...seen, storage.exit(() => storage.getStore()), storage.getStore()];
    };
    const bound = storage.run("bound", () => AsyncResource.bind(() => storage.getStore()));
    return Promise.all([storage.run("one", follow), storage.run("two", follow), follow(), bound()]);
  },

  "deep recursion is a RangeError": async () => {
    const plain = () => plain() + 1;
    const mapped = () => [1].map(mapped);
    const getter = {
      get value() {
        return this.value;
      },
    };
    const proxy = new Proxy({}, { get: (_, key) => proxy[key] });
    const text = { toString: () => `${text}` };
    const sorted = () => [1, 2].sort(sorted);
    const replaced = () => "a".replace(/a/, replaced);
    class Endless {
      inner = new Endless();
    }
    function* endless() {
      yield* endless();
    }
    let nested = [];
    for (let depth = 0; depth < 200_000; depth++) nested = [nested];
    const actions = [
      plain,
      mapped,
      () => getter.value,
      () => proxy.a,
      () => `${text}`,
      sorted,
      replaced,
      () => new Endless(),
    ];
    actions.push(
      () => endless().next(),
      () => JSON.stringify(nested),
      () => nested.flat(Infinity),
      () => String(nested),
    );
    actions.push(
      () => eval(`${"(".repeat(200_000)}1${")".repeat(200_000)}`),
      () => eval(`${"!".repeat(200_000)}1`),
    );
    actions.push(() => eval("{".repeat(200_000)));
    return (await Promise.all(actions.map(thrown))).map(({ name }) => name);
  },

  "ordinary recursion goes thousands of calls deep": () => {
    const depth = (left) => (left === 0 ? 0 : depth(left - 1) + 1);
    return [depth(9000), JSON.stringify(JSON.parse("[".repeat(2000) + "]".repeat(2000))).length];
  },
};
