// The kinds of content that `files.write` takes.

import assert from "node:assert/strict";
import test from "node:test";

import { files } from "../src/files.js";

test("content that cannot be sent begins no upload", async () => {
  const store = files(assert.fail, assert.fail);
  await assert.rejects(store.write("a", {}), /must be a string or a Uint8Array/);
  await assert.rejects(store.write("a", new Blob(["abc"]).stream()), /needs the option `size`/);
  await assert.rejects(store.write("a", "abc", { size: 2 }), /has 3 bytes/);
  await assert.rejects(store.write("a", "abc", { signal: AbortSignal.abort() }), /aborted/);
});
