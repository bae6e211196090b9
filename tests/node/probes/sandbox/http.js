// For http.test.mjs. Each takes the URL to request.

const { createHash } = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const http2 = require("node:http2");
const https = require("node:https");
const { text } = require("node:stream/consumers");
const { pipeline } = require("node:stream/promises");

const described = ({ code, message, cause }) => ({ code: cause?.code ?? code, message });

function get(url, options) {
  return new Promise((resolve, reject) => {
    const client = url.startsWith("https:") ? https : http;
    client.get(url, { ...options }, (response) => resolve(text(response))).on("error", reject);
  }).catch(described);
}

const fetchText = (url, init) =>
  fetch(url, init)
    .then((response) => response.text())
    .catch(described);

const kept = [];
let left;

module.exports = {
  both: (url) => Promise.all([fetchText(url), get(url)]),

  /** Each client sends a download back as it comes, and gives its own digest and the server's. */
  async relay({ from, to }) {
    async function* hashed(pieces, hash) {
      for await (const piece of pieces) {
        hash.update(piece);
        yield piece;
      }
    }
    const [first, second] = [createHash("sha256"), createHash("sha256")];
    const body = hashed((await fetch(from)).body, first);
    const fetched = await (await fetch(to, { method: "PUT", body, duplex: "half" })).text();
    const [response] = await once(http.get(from), "response");
    const request = http.request(to, { method: "PUT" });
    const [[answer]] = await Promise.all([once(request, "response"), pipeline(hashed(response, second), request)]);
    return [first.digest("hex"), fetched, second.digest("hex"), await text(answer)];
  },

  async leave(url) {
    await new Promise((resolve) => http.get(url, resolve));
    left = await fetch(url);
    return left.status;
  },

  resume: () => left.text().catch(({ cause }) => described(cause)),

  unsupported: (url) =>
    Promise.all([
      get(url, { headers: { connection: "upgrade", upgrade: "websocket" } }),
      get(url, { headers: { host: "other.test" } }),
      get(url, { path: url }),
      get(url, { agent: Object.assign(new http.Agent(), { proxy: url }) }),
      fetchText(url, { headers: { long: "x".repeat(200_000) } }),
      fetchText(url, { headers: Array.from({ length: 400 }, (_, index) => [`x-${index}`, "x".repeat(200)]) }),
      (async () => http2.connect(url))().catch(described),
      new Promise((resolve) => http.createServer().listen(0, "127.0.0.1").on("error", resolve)).then(described),
    ]),

  /** Far more than an instance has handles for, ended in every way. */
  async churn(url) {
    for (let round = 0; round < 200; round++) {
      const controller = new AbortController();
      const aborted = fetchText(`${url}/silent`, { method: "POST", body: "x", signal: controller.signal });
      await Promise.all([fetch(`${url}/hold?key=churn`), fetchText(`${url}/hangup`), get(`${url}/echo`)]);
      if (round % 10 === 0) kept.push(await fetch(`${url}/bytes?size=1000000`));
      controller.abort();
      await aborted;
    }
    return (await kept[0].text()).length;
  },
};
