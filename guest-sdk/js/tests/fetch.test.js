// The sandbox's `fetch`, against a stand-in for the host.

import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";

import { fetcher } from "../src/platform/fetch.js";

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
