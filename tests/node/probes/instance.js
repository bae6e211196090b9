// For instance.test.mjs too, which passes an input.

const { setImmediate: turn } = require("node:timers/promises");

module.exports = {
  /** Leaves cycles, a cleared timer and a handled rejection behind, around a buffer that it holds across an await. */
  async litter({ bytes = 1, rounds = 1 } = {}) {
    for (let round = 0; round < rounds; round++) {
      const cycle = { buffer: Buffer.alloc(bytes, 1) };
      cycle.self = cycle;
      clearTimeout(+setTimeout(() => cycle, 60_000));
      await Promise.reject(new Error("expected")).catch(() => turn(cycle));
    }
    return rounds;
  },

  facts: (wanted) => wanted && { rss: process.memoryUsage.rss(), random: Math.random(), now: Date.now() },

  hoard(wanted) {
    const kept = [];
    while (wanted) kept.push(Buffer.alloc(1 << 20));
  },

  /** A number among the parts is a code unit. */
  write(parts = []) {
    process.stderr.write(parts.map((part) => (part.length ? part : String.fromCharCode(part))).join(""));
  },
};
