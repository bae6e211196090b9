// Where no build of Node at hand need be the reference for zlib.

import assert from "node:assert/strict";
import test from "node:test";

import { Executa } from "./support/executa.mjs";

/** What an official build of Node 20.20 gives on x86-64. Those of conda-forge and Debian have another zlib. */
const OFFICIAL = [
  [{}, "23318 4b42d2e94ba10b165bf484f349a5ec8987cf6f67"],
  [{ level: 1 }, "29385 23ee21abb364105dee19c420c03d0a38e5a6fdfc"],
  [{ level: 3 }, "25965 209556cc7a0f464954b662e5cbc4c541992f61fd"],
  [{ level: 4 }, "25755 0c6cc5ee43e1cf37cf3a736e1ddb8224cd34f8a8"],
  [{ level: 9 }, "21368 fb803c176cafaa2113d4bba5589915bb15e1b6ef"],
  [{ strategy: 1 }, "23201 8ddf6d44911b270039939ee477d1dce255cbd96f"],
  [{ strategy: 2 }, "78331 c92c2f438eefc0000b2e3084f856a22fa2d1ae4e"],
  [{ strategy: 3 }, "78329 d19a0a3039a55866394244553ad304733a4e3c62"],
  [{ strategy: 4 }, "30696 b6641cb89e2afb5174d0ff72122d847b4ab6773c"],
  [{ memLevel: 1 }, "25732 03a366d7bf6031613e682f775e4b7004d64df892"],
  [{ memLevel: 9 }, "23318 6a05ce356bccefe582940d021ed9295cabff00c5"],
  [{ windowBits: 9 }, "30444 3f77cddffea11ff51a3ffdbdf2f33b6823b766d2"],
];

test("deflate gives the bytes of Node's official builds", async (t) => {
  const hosted = Executa.hosted();
  t.after(() => hosted.close());
  for (const [options, expected] of OFFICIAL) {
    assert.equal(await hosted.probe("sandbox/zlib", "deflate", options), expected, JSON.stringify(options));
  }
});

test("streams that are never closed give their memory back", async (t) => {
  const hosted = Executa.hosted();
  t.after(() => hosted.close());
  const sizes = [];
  for (let call = 0; call < 300; call++) sizes.push(await hosted.probe("sandbox/zlib", "abandon"));
  assert.ok(sizes.at(-1) <= 1.1 * sizes[50], `from ${sizes[50]} to ${sizes.at(-1)} bytes`);
});
