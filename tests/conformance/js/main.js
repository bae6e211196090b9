// The conformance suite's guest. ../README.md says what each tool does.

import { AnnaError, ArgumentError, serve, tool, ToolError } from "executa";

/** Declares a tool from signatures such as `key`, `size: integer`, `urls: string[]` and `scope?`. */
function short(name, signatures, run) {
  const parameters = signatures.map((signature) => {
    // Spelled with a Unicode property, which works only through the build.
    const pattern = /^([\p{L}_]+)(\?)?(?:: (\p{Ll}+)(\[\])?)?$/u;
    if (pattern.constructor !== RegExp) throw new Error("a pattern is no RegExp");
    const [, name, optional, type = "string", array] = pattern.exec(signature);
    const kind = array ? { type: "array", items: type } : { type };
    return { name, description: `The ${name}.`, required: !optional, ...kind };
  });
  return tool({ name, description: `Tests ${name}.`, parameters, run });
}

async function collect(items, key) {
  const values = [];
  for await (const item of items) values.push(item[key]);
  return values;
}

const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const toHex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const tools = [
  tool({
    name: "greet",
    description: "Greets someone.",
    parameters: [{ name: "name", type: "string", description: "Who to greet." }],
    run: ({ name }) => ({ message: `Hello, ${name}!` }),
  }),
  tool({
    name: "kinds",
    description: "Returns its arguments.",
    timeout: 120,
    parameters: [
      { name: "text", type: "string", description: "Any text." },
      { name: "count", type: "integer", description: "A whole number." },
      { name: "ratio", type: "number", description: "Any number.", default: 0.5 },
      { name: "flag", type: "boolean", description: "On or off.", default: true },
      {
        name: "unit",
        type: "string",
        description: "A unit.",
        default: "celsius",
        enum: ["celsius", "fahrenheit"],
      },
      {
        name: "sizes",
        type: "array",
        items: "integer",
        description: "Whole numbers.",
        required: false,
      },
      { name: "options", type: "object", description: "Anything else.", required: false },
    ],
    run: (args) => ({ sizes: null, options: null, ...args }),
  }),
  short("give", ["kind", "display?: string[]"], ({ kind, display = [] }, context) => {
    for (const block of display) context.display(block);
    return { object: { a: 1 }, string: "text", list: [1, 2] }[kind];
  }),
  short("fail", ["how"], ({ how }) => {
    if (how === "expected") throw new ToolError("no such city");
    if (how === "argument") throw new ArgumentError("how", "is refused");
    throw new Error("boom");
  }),
  short("context", [], (_, { invokeId, credentials, deadline }) => ({
    invoke_id: invokeId ?? null,
    token: credentials.API_TOKEN ?? null,
    seconds_left: deadline ? (deadline - Date.now()) / 1000 : null,
  })),
  short("progress", ["steps: integer"], async ({ steps }, context) => {
    for (let step = 1; step <= steps; step++) {
      // Timers must fire although the SDK is also reading stdin.
      await new Promise((resolve) => setTimeout(resolve, 1));
      context.progress({ step, total: steps });
    }
  }),
  short("call", ["method", "params?: object"], async ({ method, params }, context) => {
    try {
      return { result: await context.call(method, params) };
    } catch (error) {
      if (!(error instanceof AnnaError)) throw error;
      const { code, errorCode = null, message, data = null } = error;
      return { code, name: errorCode, message, data };
    }
  }),
  short(
    "sample",
    ["prompt", "system?", "max_tokens?: integer", "temperature?: number"],
    async ({ prompt, system, max_tokens: maxTokens, temperature }, context) => {
      const reply = await context.sample(prompt, { system, maxTokens, temperature });
      const { text, model = null, stopReason = null, usage } = reply;
      return { text, model, stop_reason: stopReason, total_tokens: usage.totalTokens };
    },
  ),
  short(
    "extract",
    ["prompt", "schema: object", "lenient?: boolean"],
    ({ prompt, schema, lenient }, context) =>
      context.sampleJson(prompt, schema, { onUnsupported: lenient ? "json_object" : undefined }),
  ),
  short("think", ["prompt"], async ({ prompt }, context) => {
    const reply = await context.sample(prompt, {
      thinking: { enabled: true, effort: "high", budgetTokens: 2000, includeReasoning: true },
    });
    const { text, reasoning = null, usage } = reply;
    return { text, reasoning, reasoning_tokens: usage.reasoningTokens ?? null };
  }),
  short("complete", ["prompt"], async ({ prompt }, { agent }) => ({
    text: (await agent.complete(prompt)).text,
  })),
  short("kv_get", ["key", "scope?"], async ({ key, scope }, { storage }) => {
    const entry = await storage.get(key, { scope });
    return { found: entry !== undefined, value: entry?.value ?? null, etag: entry?.etag ?? null };
  }),
  short(
    "kv_set",
    ["key", "value: object", "if_match?", "ttl_seconds?: integer"],
    async ({ key, value, if_match: ifMatch, ttl_seconds: ttlSeconds }, { storage }) => ({
      etag: (await storage.set(key, value, { ifMatch, ttlSeconds })) ?? null,
    }),
  ),
  short("kv_delete", ["key", "if_match?"], ({ key, if_match: ifMatch }, { storage }) =>
    storage.delete(key, { ifMatch }),
  ),
  short("kv_list", ["prefix"], async ({ prefix }, { storage }) => ({
    keys: await collect(storage.list(prefix), "key"),
  })),
  short("kv_quota", [], async (_, { storage }) => {
    const { usedBytes, quotaBytes, percent, planLabel } = await storage.quota();
    return { used_bytes: usedBytes, quota_bytes: quotaBytes, percent, plan_label: planLabel };
  }),
  short("file_write", ["path", "text"], async ({ path, text }, { files }) => {
    const file = await files.write(path, text, { contentType: "text/plain" });
    return { path: file.path, size_bytes: file.sizeBytes };
  }),
  short("file_read", ["path"], async ({ path }, { files }) => {
    const content = await files.read(path);
    return { text: content ? new TextDecoder().decode(content) : null };
  }),
  short("file_list", ["prefix"], async ({ prefix }, { files }) => ({
    paths: await collect(files.list(prefix), "path"),
  })),
  short("file_delete", ["path"], ({ path }, { files }) => files.delete(path)),
  short(
    "file_copy",
    ["source", "size: integer", "target?"],
    async ({ source, size, target }, context) => {
      const content = await context.files.open(source);
      if (!content) throw new ToolError("no such file");
      if (!target)
        return { url: (await context.upload("a.txt", content, "text/plain", { size })).url };
      const file = await context.files.write(target, content, { contentType: "text/plain", size });
      return { size_bytes: file.sizeBytes };
    },
  ),
  short("upload", ["size: integer"], async ({ size }, context) => ({
    url: (await context.upload("a.txt", "a".repeat(size), "text/plain")).url,
  })),
  short("embed", ["texts: string[]"], async ({ texts }, context) => ({
    vectors: await context.embed(texts),
  })),
  short("image", ["prompt", "source?"], async ({ prompt, source }, { images }) => {
    const drawn = await (source ? images.edit(source, prompt) : images.generate(prompt));
    return { urls: drawn.map(({ url }) => url) };
  }),
  short(
    "web_search",
    ["query", "max_results?: integer"],
    async ({ query, max_results: maxResults }, { web }) => {
      const results = await web.search(query, { maxResults });
      return { results: results.map(({ title, url, snippet }) => ({ title, url, snippet })) };
    },
  ),
  short("web_fetch", ["urls: string[]"], async ({ urls }, { web }) => ({
    pages: (await web.fetch(urls)).map(({ url, ok, content }) => ({ url, ok, content })),
  })),
  short("web_image", ["query"], async ({ query }, { web }) => {
    const [first] = await web.searchImages(query);
    const { path, url } = await web.fetchImage(first.imageUrl);
    return { path, url };
  }),
  short("agent", ["prompt"], async ({ prompt }, { agent }) => {
    const session = await agent.createSession({ label: "test" });
    const { id, text, frames } = await session.run(prompt);
    await session.cancel(id);
    const { messages } = await session.history();
    const { expiresIn } = await session.refresh();
    await session.delete();
    return {
      session: session.id,
      text,
      frames: frames.length,
      messages: messages.length,
      expires_in: expiresIn,
    };
  }),
  short("agent_list", [], async (_, { agent }) => ({
    sessions: (await agent.listSessions()).map(({ id }) => id),
  })),
  short("http", ["url", "method?", "body_hex?", "timeout_ms?: integer"], async (args, context) => {
    const token = context.credentials.API_TOKEN;
    try {
      // Only `context.fetch` is sure to get its own call's secret.
      const response = await (token ? context.fetch : fetch)(args.url, {
        method: args.method,
        headers: { "X-Test": "yes", ...(token && { Authorization: token }) },
        body: args.body_hex && fromHex(args.body_hex),
        signal: args.timeout_ms && AbortSignal.timeout(args.timeout_ms),
      });
      const body = new Uint8Array(await response.arrayBuffer());
      return {
        status: response.status,
        reply: response.headers.get("X-Reply"),
        body_hex: toHex(body),
      };
    } catch (error) {
      if (error.name === "TimeoutError") return { timed_out: true };
      if (!(error.cause instanceof AnnaError)) throw error;
      return { code: error.cause.code, message: error.cause.message };
    }
  }),
  short("http_pipe", ["source", "target"], async ({ source, target }, { fetch }) => {
    const { body } = await fetch(source);
    return { status: (await fetch(target, { method: "POST", body, duplex: "half" })).status };
  }),
  short("http_cancel", ["url", "then"], async ({ url, then }, { fetch }) => {
    const controller = new AbortController();
    await (await fetch(url, controller)).body.getReader().read();
    controller.abort();
    return { status: (await fetch(then)).status };
  }),
];

// Not awaited, as the module must keep serving all the same.
serve({
  name: "conformance",
  displayName: "Conformance",
  version: "1.2.3",
  description: "Exercises an SDK.",
  capabilities: [
    "llm.sample",
    "llm.agent.auto",
    "llm.embed",
    "llm.image",
    "llm.image.edit",
    "llm.audio.speak",
    "aps.kv",
    "aps.files",
    "host.upload",
    "web.search",
    "web.fetch",
    "web.image_search",
    "web.image_fetch",
  ],
  credentials: [{ name: "API_TOKEN", description: "A token for the tests.", required: false }],
  tools,
});
