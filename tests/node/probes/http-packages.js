const { text } = require("node:stream/consumers");

const axios = require("axios");
const { OpenAI, toFile } = require("openai");
const undici = require("undici");

const { SERVER, GONE } = process.env;

const api = axios.create({ baseURL: SERVER });
const failure = (promise) =>
  promise.catch((error) => [error.constructor.name, error.code, error.status, error.message]);
const client = (options) => new OpenAI({ baseURL: `${SERVER}/v1`, apiKey: "right", maxRetries: 0, ...options });
const question = { model: "small", messages: [{ role: "user", content: "høy vann i Tromsø" }] };

module.exports = {
  "axios sends and receives": () => {
    const form = new FormData();
    form.append("file", new Blob(["content"]), "a.txt");
    const requests = [
      api.get("/echo", { params: { a: ["b c"] }, auth: { username: "a", password: "b" } }),
      api.post("/echo", { a: "é" }),
      api.post("/echo", form),
      api.postForm("/echo", { field: "value" }),
      api.post("/redirect?code=307&to=/echo", "kept"),
      ...["gzip", "br"].map((coding) => api.get(`/encoded?as=${coding}`)),
      api.post("/echo", { a: 1 }, { adapter: "fetch" }),
    ];
    return Promise.all(requests.map(async (request) => (await request).data));
  },

  "axios streams": async () =>
    (await text((await api.get("/bytes?size=3000000", { responseType: "stream" })).data)).length,

  "axios fails": () =>
    Promise.all(
      [
        api.get("/status?code=404"),
        api.get(GONE),
        api.get("/silent", { timeout: 1 }),
        api.get("/silent", { signal: AbortSignal.timeout(1) }),
      ].map(failure),
    ),

  async "undici's own request and fetch"() {
    const echo = await undici.request(`${SERVER}/echo`, {
      method: "POST",
      body: "é",
      headers: { a: ["1"] },
      query: { b: 2 },
    });
    const large = await undici.request(`${SERVER}/bytes?size=3000000`);
    const fetched = await undici.fetch(`${SERVER}/encoded?as=gzip`);
    const failures = [undici.request(GONE), undici.request(`${SERVER}/silent`, { signal: AbortSignal.timeout(1) })];
    const errors = await Promise.all(failures.map(failure));
    return [await echo.body.json(), (await large.body.text()).length, await fetched.text(), errors];
  },

  "openai answers": () => client().chat.completions.create(question),

  async "openai streams"() {
    const words = [];
    for await (const { choices } of await client().chat.completions.create({ ...question, stream: true }))
      words.push(choices[0].delta.content);
    return words;
  },

  async "openai uploads"() {
    const file = await toFile(Buffer.from("content"), "a.jsonl");
    return (await client().files.create({ file, purpose: "batch" })).body;
  },

  "openai fails": () =>
    Promise.all(
      [{ apiKey: "wrong" }, { baseURL: GONE }, { baseURL: `${SERVER}/silent?`, timeout: 1 }].map((options) =>
        failure(client(options).chat.completions.create(question)),
      ),
    ),
};
