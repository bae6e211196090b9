// An Executa that runs the probes and the programs beside it, natively and in the host alike.

const parameter = (name) => ({ name, type: "string", description: name, required: false });
const tool = (name, ...parameters) => ({ name, description: name, parameters: parameters.map(parameter) });
const MANIFEST = {
  name: "probes",
  display_name: "Probes",
  version: "1.0.0",
  description: "Runs probes.",
  tools: [tool("list", "folder", "file"), tool("probe", "file", "name"), tool("program", "file", "name")],
};

/** Keeps what JSON would lose. */
function keep(key, value) {
  const original = this[key];
  if (original instanceof Uint8Array) return `bytes ${original.join()}`;
  if (original instanceof Error) return { ...original, name: original.name, message: original.message };
  if (value instanceof Map || value instanceof Set) return [...value];
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  return value === undefined ? "undefined" : value;
}

const write = process.stdout.write.bind(process.stdout);
const send = (id, result) => write(`${JSON.stringify({ jsonrpc: "2.0", id, result }, keep)}\n`);

const TOOLS = {
  list({ folder, file }, answer) {
    const cases = folder === "probes" ? require(`./probes/${file}.js`) : require(`./programs/${file}.js`);
    answer(Object.keys(cases));
  },

  async probe({ file, name, input }, answer) {
    answer(await require(`./probes/${file}.js`)[name](input));
  },

  // It has the process to itself, and the answer is what it recorded before the end.
  program({ file, name }, answer) {
    const events = [];
    const record = (event) => void events.push(event);
    process.on("exit", (status) => answer({ events, status }));
    process.stdin.destroy();
    setImmediate(() => require(`./programs/${file}.js`)[name](record));
  },
};

async function serve({ id, method, params }) {
  if (method === "describe") return send(id, MANIFEST);
  if (method !== "invoke") return id === undefined || send(id, {});
  try {
    await TOOLS[params.tool](params.arguments, (value) => send(id, { success: true, data: { value } }));
  } catch (error) {
    send(id, { success: false, error: error?.stack ?? String(error) });
  }
}

let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (text) => {
  const lines = (unfinished + text).split("\n");
  unfinished = lines.pop();
  for (const line of lines) serve(JSON.parse(line));
});
