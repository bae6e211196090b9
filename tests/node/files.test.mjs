// Files, processes and sockets, where the sandbox differs from a machine by design.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";

import { Executa } from "./support/executa.mjs";

/** On Linux this is a file system of its own. */
const OTHER_DISK = "/dev/shm";

function start(t, config) {
  const executa = Executa.hosted({ config });
  t.after(() => executa.close());
  const probe = (name, input) => executa.probe("sandbox/files", name, input);
  /** Each step is a call of fs, and last what it gives or its error's code. */
  const expect = async (...steps) => {
    const results = await probe(
      "calls",
      steps.map((step) => step.slice(0, -1)),
    );
    assert.deepEqual(
      steps.map((step, index) => [...step.slice(0, -1), results[index]]),
      steps,
    );
  };
  return { executa, probe, expect };
}

function folder(t, parent = tmpdir()) {
  const path = mkdtempSync(join(parent, "mount-"));
  t.after(() => rmSync(path, { recursive: true }));
  writeFileSync(join(path, "note"), "kept");
  return path;
}

const mount = (host, guest, write = false) => `mounts = [{ host = "${host}", guest = "${guest}", write = ${write} }]`;
const DONE = "undefined";

test("the folders above a mount lead to it, and cannot be changed", async (t) => {
  const { expect } = start(t, `cwd = "/data/2026/notes"\n${mount(folder(t), "/data/2026/notes")}`);
  await expect(
    ["readFileSync", "note", "utf8", "kept"],
    ["readdirSync", "../..", ["2026"]],
    ["readdirSync", "/data", { recursive: true }, ["2026", "2026/notes", "2026/notes/note"]],
    ["realpathSync", "../../../home", "/home"],
    ["mkdirSync", "/data/2026", { recursive: true }, DONE],
    ["mkdirSync", "/data", "EEXIST"],
    ["mkdirSync", "/data/2027/notes", { recursive: true }, "EACCES"],
    ["writeFileSync", "/data/new", "", "EACCES"],
    ["writeFileSync", "/etc/new", "", "ENOENT"],
    ["readFileSync", "/etc/hostname", "ENOENT"],
    ["rmdirSync", "/data", "EACCES"],
    ["rmdirSync", "/tmp", "EBUSY"],
    ["writeFileSync", "/home/kept", "", DONE],
    ["rmSync", "/", { recursive: true }, "EACCES"],
    ["existsSync", "/home/kept", true],
  );
});

test("a read-only mount refuses every change", async (t) => {
  const host = folder(t);
  await start(t, mount(host, "/notes")).expect(
    ["accessSync", "/notes/note", 4, DONE],
    ["accessSync", "/notes/note", 2, "EACCES"],
    ["mkdirSync", "/notes", { recursive: true }, DONE],
    ["mkdirSync", "/notes/new", "EPERM"],
    ["appendFileSync", "/notes/note", "x", "EPERM"],
    ["chmodSync", "/notes/note", 0o600, "EPERM"],
    ["unlinkSync", "/notes/note", "EPERM"],
    ["renameSync", "/notes/note", "/home/note", "EPERM"],
    ["copyFileSync", "/notes/note", "/home/note", DONE],
  );
  assert.equal(readFileSync(join(host, "note"), "utf8"), "kept");
});

test("a rename to another disk moves a file or a tree", async (t) => {
  const host = folder(t, OTHER_DISK);
  assert.notEqual(statSync(host).dev, statSync(tmpdir()).dev);
  const { expect, probe } = start(t, mount(host, "/notes", true));
  await expect(
    ["writeFileSync", "/tmp/new", "new", { mode: 0o600 }, DONE],
    ["linkSync", "/tmp/new", "/notes/link", "EXDEV"],
    ["renameSync", "/tmp/new", "/notes/note", DONE],
    ["cpSync", "/notes/note", "/tmp/tree/inner/leaf", DONE],
    ["renameSync", "/tmp/tree", "/notes/note", "ENOTDIR"],
    ["renameSync", "/tmp/tree", "/notes/tree", DONE],
    ["readdirSync", "/tmp", []],
  );
  assert.equal(await probe("mode", "/notes/note"), "100600");
  assert.deepEqual(readdirSync(host, { recursive: true }).sort(), ["note", "tree", "tree/inner", "tree/inner/leaf"]);
  assert.equal(readFileSync(join(host, "note"), "utf8"), "new");
});

test("a link to an absolute path in its mount leads there for other programs too", async (t) => {
  const host = folder(t);
  await start(t, mount(host, "/notes", true)).expect(
    ["mkdirSync", "/notes/links", DONE],
    ["symlinkSync", "/notes/note", "/notes/links/latest", DONE],
    ["readlinkSync", "/notes/links/latest", "/notes/note"],
  );
  assert.equal(join(host, "links", readlinkSync(join(host, "links/latest"))), join(host, "note"));
});

test("the user is not root", async (t) => {
  await start(t).expect(
    ["writeFileSync", "sealed", "first", { mode: 0o444 }, DONE],
    ["writeFileSync", "sealed", "second", "EACCES"],
    ["accessSync", "sealed", 2, "EACCES"],
    ["readFileSync", "sealed", "utf8", "first"],
    ["chownSync", "sealed", 0, 0, "EPERM"],
    ["statfsSync", "sealed", "ENOSYS"],
  );
});

test("too many open files are an error, and handles that were dropped do not count", async (t) => {
  const { probe } = start(t);
  assert.deepEqual(await probe("opens until it cannot"), ["EMFILE", 381, true]);
  assert.equal(await probe("forgets handles", 1000), 1000);
});

test("a request can be read and answered through the descriptors", async (t) => {
  for (const reader of ["readSync", "read", "/dev/stdin"]) {
    const { probe } = start(t);
    await probe("takes over the descriptors", reader);
    assert.equal(await probe("mode", "/"), `read by ${reader}`);
  }
});

test("the host answers a lookup", async (t) => {
  assert.deepEqual(await start(t).probe("resolve4", "127.0.0.1"), ["127.0.0.1"]);
});

test("processes, sockets and threads fail with a code, and the log says so once", async (t) => {
  const { executa, probe } = start(t);
  assert.deepEqual(await probe("refusals"), [
    ...["ENOENT", "ENOENT", "ENOENT"],
    ...["ENOTSUP", "ENOTSUP", "EACCES", "EPROTONOSUPPORT", "EAI_FAIL", "EREFUSED"],
    ...["ERR_WORKER_INIT_FAILED", "ENOTSUP", "ENOTSUP", "ERR_INSPECTOR_NOT_AVAILABLE"],
  ]);
  await executa.close();
  assert.equal(executa.log.match(/does not allow starting the program 'git'/g)?.length, 1);
  assert.match(executa.log, /does not allow a socket to port 5432; use fetch/);
  assert.doesNotMatch(executa.log, /hidden/);
});
