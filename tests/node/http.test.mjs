// What HTTP does in the sandbox and not under Node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";

import { Executa } from "./support/executa.mjs";
import { answer, listen } from "./support/http-server.mjs";

const folder = mkdtempSync(join(tmpdir(), "certificates-"));

function listenWithTls(name) {
  const [key, cert] = ["key", "pem"].map((extension) => join(folder, `${name}.${extension}`));
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
  const rest = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "pipe" });
  return listen(createServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer), "https");
}

const servers = await Promise.all([listen(), listenWithTls("trusted"), listenWithTls("untrusted"), listen()]);
const [granted, trusted, untrusted, ungranted] = servers.map(({ origin }) => origin);
process.env.SSL_CERT_FILE = join(folder, "trusted.pem");
const executa = Executa.hosted({ config: `http = ${JSON.stringify([granted, trusted, untrusted])}` });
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
  assert.deepEqual(await probe("both", `${trusted}/status?code=200`), ["status", "status"]);
  const codes = (await probe("both", untrusted)).map(({ code }) => code);
  assert.deepEqual(codes, Array(2).fill("UNABLE_TO_VERIFY_LEAF_SIGNATURE"));
});

test("a body beyond the host's limit fails, and says so", async () => {
  assert.match(await probe("drain", `${granted}/bytes?size=${65 << 20}`), /limit of 64 MiB/);
});

test("a body that outlasts its invoke fails, for its reader alone", async () => {
  assert.equal(await probe("leave", `${granted}/hold?key=left`), 200);
  assert.match((await probe("resume")).message, /invoke that made the request has ended/);
});

test("what the connector cannot do fails with a code", async () => {
  const errors = await probe("unsupported", `${granted}/`);
  const reasons = [/WebSocket/, /Host header/, /proxy/, /proxy/, /64 KiB/, /HTTP\/2/, /listening/];
  for (const [index, reason] of reasons.entries()) {
    assert.equal(errors[index].code, "ENOTSUP");
    assert.match(errors[index].message, reason);
  }
});

test("every exchange gives its handles back", async () => {
  assert.equal(await probe("churn", granted), 1_000_000);
});
