// For http.test.mjs. Each takes the URL to request.

const http = require("node:http");
const http2 = require("node:http2");
const https = require("node:https");
const { text } = require("node:stream/consumers");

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

  async drain(url) {
    const { body } = await fetch(url);
    return body.pipeTo(new WritableStream()).catch(({ cause }) => cause.message);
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
