// The sandbox's `fetch`, against a stand-in for the host.

import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";

import { AnnaError } from "../src/errors.js";
import { fetcher as fetcherOver } from "../src/platform/fetch.js";

const refusal = new TypeError("fetch failed", { cause: new AnnaError(-32090, "refused") });
/** As when the secrets of overlapping calls differ, the host serves only what names its call. */
const fetcher = (call) => fetcherOver(call, () => Promise.reject(refusal));

/** A host that sends every request for /old on to `location`. */
function redirecting(status, location) {
  const requests = [];
  const fetch = fetcher(async (_, request) => {
    requests.push(request);
    const moved = { status, headers: [["location", location]], body_b64: "" };
    return request.url.endsWith("/old") ? moved : { status: 200, headers: [], body_b64: "b2s=" };
  });
  return { requests, fetch };
}

test("a 307 keeps the request, and credentials stay with their origin", async () => {
  for (const [url, kept] of [
    ["https://a.example/new", true],
    ["https://b.example/new", false],
  ]) {
    const { requests, fetch } = redirecting(307, url);
    const init = { method: "POST", body: "hi", headers: { Authorization: "secret" } };
    const response = await fetch("https://a.example/old#part", init);
    assert.deepEqual([response.url, response.redirected, await response.text()], [url, true, "ok"]);
    const { method, body_b64, headers } = requests[1];
    assert.deepEqual(
      [method, body_b64, new Headers(headers).has("authorization")],
      ["POST", "aGk=", kept],
    );
  }
});

test("redirects can be refused, and do not go on for ever", async () => {
  const { fetch } = redirecting(302, "/old");
  const url = "https://a.example/old";
  assert.equal((await fetch(url, { redirect: "manual" })).status, 302);
  await assert.rejects(fetch(url, { redirect: "error" }), /unexpected redirect/);
  await assert.rejects(fetch(url), /too many redirects/);
});

test("only the refused request of a chain of redirects is repeated", async () => {
  const [streamed, named] = [[], []];
  const fetch = fetcherOver(
    async (_, { url }) => (named.push(url), { status: 204, headers: [] }),
    async (url, { method }) => {
      streamed.push(method);
      if (method === "POST") return Response.redirect(new URL("/new", url), 303);
      throw refusal;
    },
  );
  await fetch("https://a.example/old", { method: "POST", body: "hi" });
  assert.deepEqual([streamed, named], [["POST", "GET"], ["https://a.example/new"]]);
});

test("a small stream is sent again, and a large one is not", async () => {
  const { requests, fetch } = redirecting();
  const post = (bytes) =>
    fetch("https://a.example/", {
      method: "POST",
      body: new Blob([bytes]).stream(),
      duplex: "half",
    });
  await post("hi");
  await assert.rejects(post(new Uint8Array(9 << 20)), refusal);
  assert.deepEqual(
    requests.map(({ body_b64 }) => body_b64),
    ["aGk="],
  );
});

test("a signal ends the wait", async () => {
  const controller = new AbortController();
  const fetch = fetcher(() => new Promise(() => controller.abort()));
  await assert.rejects(fetch("https://a.example/", controller), { name: "AbortError" });
});

test("a body is decompressed, and a header may hold any text", async () => {
  const headers = [
    ["content-encoding", "gzip"],
    ["x-name", "é日"],
  ];
  const body_b64 = gzipSync("hello").toString("base64");
  const response = await fetcher(async () => ({ status: 200, headers, body_b64 }))(
    "https://a.example/",
  );
  assert.equal(await response.text(), "hello");
  assert.equal(response.headers.get("x-name"), "\xc3\xa9\xe6\x97\xa5");
});
