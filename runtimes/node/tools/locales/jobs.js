// Collects tables into the cache, in as many processes as there are cores.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** Each first works out what all locales share, so more would gain little. */
const MAX_PROCESSES = 6;
const LEAST_JOBS_FOR_A_PROCESS = 20;
const COLLECT = fileURLToPath(new URL("collect.js", import.meta.url));
/** How a process ends on each system when V8 meets a pattern that it has no case for. */
const V8_FAILURES = ["SIGTRAP", "SIGILL", 0x80000003];

/** @typedef {[collector: string, ...inputs: string[]]} Job */

/**
 * The file is empty if Node cannot give the table.
 * @param {string} cache @param {Job} job
 */
export function resultOf(cache, job) {
  return join(cache, job.join("_"));
}

/** @param {string} cache @param {Job[]} jobs */
export async function runJobs(cache, jobs) {
  const distinct = new Map(jobs.map((job) => [resultOf(cache, job), job]));
  const lacking = [...distinct].filter(([path]) => !existsSync(path)).sort();
  const count = Math.min(MAX_PROCESSES, availableParallelism(), Math.ceil(lacking.length / LEAST_JOBS_FOR_A_PROCESS));
  mkdirSync(cache, { recursive: true });
  await Promise.all(
    Array.from({ length: count }, (_, turn) => collect(lacking.filter((_, index) => index % count === turn))),
  );
}

/** @param {[path: string, job: Job][]} work */
async function collect(work) {
  // ICU falls back on the user's own locale, which must not show in the data.
  const child = spawn(process.execPath, [COLLECT], {
    env: { ...process.env, LC_ALL: "en_US.UTF-8" },
    stdio: ["pipe", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  child.stdin.end(JSON.stringify(work));
  const [status, signal] = await once(child, "close");
  const [failed, ...rest] = work.filter(([path]) => !existsSync(path));
  if (!failed) return;
  if (!V8_FAILURES.includes(signal ?? status))
    throw new Error(`cannot read the locale data "${failed[1].join(" ")}" from Node:\n${log}`);
  writeFileSync(failed[0], "");
  await collect(rest);
}
