// Finds and compiles a program's code for `build`, which writes one JSON request to a line and
// reads one reply: `trace` until it has every file, then `pack`. No code of the project runs.

import { createInterface } from "node:readline";
import process from "node:process";

import { pack } from "./project/pack.js";
import { report } from "./project/report.js";
import { trace } from "./project/trace.js";

/** @type {import("./project/trace.js").Trace | undefined} */
let traced;

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply = {};
  if (request.step === "trace") {
    traced?.store.save();
    traced = await trace(request);
    reply = report(traced);
  } else if (request.step === "pack" && traced) {
    await pack(traced, request);
  } else {
    throw new Error(`the step ${request.step} is unknown, or needs a trace before it`);
  }
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
traced?.store.save();
