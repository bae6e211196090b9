/** What each function gives or throws. */
exports.outcomes = (...functions) =>
  functions.map((run) => {
    try {
      return run();
    } catch (error) {
      return error;
    }
  });

/** What each async function gives or is rejected with, one after another. */
exports.settled = async (...functions) => {
  const results = [];
  for (const run of functions) results.push(await (async () => run())().catch((error) => error));
  return results;
};

/** The same numbers below `limit` on every run. */
exports.numbers = (seed) => (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
