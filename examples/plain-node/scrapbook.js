#!/usr/bin/env node
// Keeps texts, compressed, under the home folder. No SDK, and nothing of WASI.

const { createHash } = require("node:crypto");
const fs = require("node:fs/promises");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { gunzipSync, gzipSync } = require("node:zlib");

const ID_DIGITS = 12;
const FOLDER = path.join(os.homedir(), ".scrapbook");
const MANIFEST = {
  name: "scrapbook",
  display_name: "Scrapbook",
  version: "1.0.0",
  description: "Keeps texts for later.",
  tools: require("./tools.json"),
};

const fileOf = (id) => path.join(FOLDER, `${id}.gz`);

const tools = {
  async keep({ text }) {
    const id = createHash("sha256").update(text).digest("hex").slice(0, ID_DIGITS);
    await fs.mkdir(FOLDER, { recursive: true });
    await fs.writeFile(fileOf(id), gzipSync(text));
    return { id };
  },

  async recall({ id }) {
    if (!/^[0-9a-f]+$/.test(id)) throw new Error("an id has only hexadecimal digits");
    try {
      return { text: gunzipSync(await fs.readFile(fileOf(id))).toString() };
    } catch (error) {
      throw error.code === "ENOENT" ? new Error(`nothing is kept as ${id}`) : error;
    }
  },
};

async function answer({ method, params }) {
  if (method === "describe") return { result: MANIFEST };
  if (method !== "invoke" || !Object.hasOwn(tools, params.tool)) {
    return { error: { code: -32601, message: "no such method or tool" } };
  }
  try {
    return { result: { success: true, data: await tools[params.tool](params.arguments) } };
  } catch (error) {
    return { result: { success: false, error: error.message } };
  }
}

if (require.main === module) {
  readline.createInterface({ input: process.stdin }).on("line", async (line) => {
    const request = JSON.parse(line);
    if (request.id === undefined) return;
    console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...(await answer(request)) }));
  });
}
