// Those of the puppet's steps that the soak needs.

import fs from "node:fs";
import process from "node:process";
import readline from "node:readline";

const tools = ["echo", "do"].map((name) => ({ name, description: "For tests.", parameters: [] }));
const manifest = { name: "soak", version: "1.0.1000000000", description: "Soaks.", tools };
const send = (frame) => console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }));
let onReply;

const steps = {
  append: (path, text, count) => fs.appendFileSync(path, text.repeat(count)),
  call(method, params) {
    send({ id: "reverse", method, params });
    return new Promise((resolve) => (onReply = resolve));
  },
  exit: (status) => process.exit(status),
  list_count: (path) => fs.readdirSync(path).length,
  log: (step) => console.error(step),
  read_file: (path) => fs.readFileSync(path, "utf8"),
  spin() {
    for (;;);
  },
  wasi_http: async ({ url }) => ({ body: await (await fetch(url)).text() }),
  write_file: (path, text) => fs.writeFileSync(path, text),
};

async function invoke({ tool, arguments: given }) {
  if (tool === "echo") return given;
  const out = [];
  for (const [name, ...rest] of given.steps) {
    try {
      out.push(await steps[name](...rest));
    } catch (error) {
      out.push({ error: error.message });
    }
  }
  return { out };
}

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const frame = JSON.parse(line);
  if (!frame.method) return onReply(frame);
  const isInvoke = frame.method === "invoke";
  send({ id: frame.id, result: isInvoke ? { success: true, data: await invoke(frame.params) } : manifest });
});
