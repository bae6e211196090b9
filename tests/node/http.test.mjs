// What HTTP does in the sandbox and not under Node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";

import { Executa } from "./support/executa.mjs";
import { answer, blocks, listen } from "./support/http-server.mjs";

const folder = mkdtempSync(join(tmpdir(), "certificates-"));

function listenWithTls(name, create = createServer) {
  const [key, cert] = ["key", "pem"].map((extension) => join(folder, `${name}.${extension}`));
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
  const rest = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "pipe" });
  return listen(create({ key: readFileSync(key), cert: readFileSync(cert) }, answer), "https");
}

const servers = await Promise.all([
  listen(),
  listenWithTls("trusted", createSecureServer),
  listenWithTls("untrusted"),
  listen(),
]);
const [granted, trusted, untrusted, ungranted] = servers.map(({ origin }) => origin);
process.env.SSL_CERT_FILE = join(folder, "trusted.pem");
const config = `http = ${JSON.stringify([granted, trusted, untrusted])}\nmemory = "64MiB"`;
const executa = Executa.hosted({ config });
const probe = (name, url) => executa.probe("sandbox/http", name, url);

after(async () => {
  await executa.close();
  for (const server of servers) server.close();
  rmSync(folder, { recursive: true });
});

test("a refusal has the origin and the line to add, also after a redirect", async () => {
  const [redirected] = await probe("both", `${granted}/redirect?to=${ungranted}`);
  for (const { code, message } of [...(await probe("both", `${ungranted}/path`)), redirected]) {
    assert.equal(code, "ERR_ACCESS_DENIED");
    assert.ok(message.includes(`http = ["${ungranted}"]`), message);
  }
});

test("https works with a certificate that the host trusts, and with no other", async () => {
  assert.deepEqual(await probe("both", `${trusted}/version`), ["2.0", "2.0"]);
  const codes = (await probe("both", untrusted)).map(({ code }) => code);
  assert.deepEqual(codes, Array(2).fill("UNABLE_TO_VERIFY_LEAF_SIGNATURE"));
});

test("a body beyond the host's limit fails, and says so", async () => {
  const errors = await probe("both", `${granted}/announce?size=${2 ** 30 + 1}`);
  for (const { code } of errors) assert.equal(code, "ECONNABORTED");
  assert.match(errors[1].message, /limit of 1 GiB/);
});

test("200 MB stream down and up, through a memory that holds a third of them", async () => {
  const digests = await probe("relay", { from: `${granted}/megabytes?count=200`, to: `${granted}/digest` });
  const expected = createHash("sha256");
  for (const block of blocks(200)) expected.update(block);
  assert.deepEqual(digests, Array(4).fill(expected.digest("hex")));
});

test("a proxy's failure is a failure to connect, with the host's explanation", async (t) => {
  const proxy = createPlainServer();
  proxy.on("connect", ({ url }, socket) => socket.end(trusted.endsWith(url) ? "HTTP/1.1 407 Who?\r\n\r\n" : ""));
  const { origin, close } = await listen(proxy);
  const proxied = Executa.hosted({ config, hostEnv: { https_proxy: origin, no_proxy: "none.test" } });
  t.after(() => proxied.close().then(close));
  for (const [url, text] of [
    [trusted, /answered 407.*check the user and password in HTTPS_PROXY/],
    [untrusted, /the proxy in HTTPS_PROXY cannot be used/],
  ]) {
    for (const { code, message } of await proxied.probe("sandbox/http", "both", url)) {
      assert.equal(code, "ECONNREFUSED");
      assert.match(message, text);
    }
  }
});

test("a body that outlasts its invoke fails, for its reader alone", async () => {
  assert.equal(await probe("leave", `${granted}/hold?key=left`), 200);
  assert.match((await probe("resume")).message, /invoke that made the request has ended/);
});

test("what the connector cannot do fails with a code", async () => {
  const errors = await probe("unsupported", `${granted}/`);
  const reasons = [/WebSocket/, /Host header/, /proxy/, /proxy/, /64 KiB/, /64 KiB/, /HTTP\/2/, /listening/];
  for (const [index, reason] of reasons.entries()) {
    assert.equal(errors[index].code, "ENOTSUP");
    assert.match(errors[index].message, reason);
  }
});

test("every exchange gives its handles back", async () => {
  assert.equal(await probe("churn", granted), 1_000_000);
});
