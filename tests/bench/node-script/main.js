// The usual shape of a Node tool: one CommonJS file that reads lines.

const readline = require("node:readline");

const MEGABYTE = 1e6;

let text;

/** Lines of a log, which compress about as well as real ones. */
function sample() {
  if (text) return text;
  const lines = [];
  for (let seed = 1, length = 0; length < MEGABYTE; length += lines.at(-1).length) {
    seed = (seed * 48271) % 2147483647;
    lines.push(`{"order":${seed},"item":"${(seed % 5000).toString(36)}","state":"${seed % 3 ? "paid" : "open"}"}\n`);
  }
  return (text = Buffer.from(lines.join("").slice(0, MEGABYTE)));
}

const TOOLS = {
  echo: (args) => args,
  digest: () => ({ digest: require("node:crypto").createHash("sha256").update(sample()).digest("hex") }),
  compress: () => ({ bytes: require("node:zlib").gzipSync(sample()).length }),
};
const MANIFEST = {
  version: "1.0.0",
  description: "Echoes, digests and compresses.",
  tools: Object.keys(TOOLS).map((name) => ({ name, description: name, parameters: [] })),
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === "invoke" ? { success: true, data: TOOLS[params.tool](params.arguments) } : MANIFEST;
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
});
