const { createHash } = require("node:crypto");

const { numbers } = require("./outcomes.js");

/** Text that compresses about as well as a log does. */
function records(count) {
  const next = numbers(7);
  const words = ["fig", "quince", "medlar", "größe", "sloe", "damson", "東京"];
  return Buffer.from(
    Array.from(
      { length: count },
      (_, id) => `{"id":${id},"name":"${words[next(7)]} ${words[next(7)]}","n":${next(1e5)}}\n`,
    ).join(""),
  );
}

const summary = (bytes) => `${bytes.length} ${createHash("sha1").update(bytes).digest("hex")}`;

module.exports = { records, summary };
