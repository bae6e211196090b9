// Lays out a program's tables for src/intl/data.ts.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { resultOf, runJobs } from "./jobs.js";
import { languageOf, planOf, sharedJobs, wishesOf } from "./plan.js";

/** @import { Job } from "./jobs.js" */

/** @param {string[]} needs @param {string} cache @param {string} folder */
export async function writeTree(needs, cache, folder) {
  const read = (/** @type {Job} */ job) => readFileSync(resultOf(cache, job));
  async function tablesOf(/** @type {Job[]} */ jobs) {
    await runJobs(cache, jobs);
    return jobs.map((job) => JSON.parse(String(read(job))));
  }

  const [tags] = await tablesOf([["tags"]]);
  const wishes = wishesOf(needs, tags);
  const languages = [...new Set(wishes.flatMap((wish) => wish.locales.map(languageOf)))];
  const locales = await tablesOf(languages.map((language) => ["localesOf", language]));
  const plans = languages.map((language, index) => planOf(language, locales[index], wishes));
  const jobs = plans.flatMap((plan) => Object.values(plan).flatMap(({ files }) => Object.values(files)));
  const shared = sharedJobs(jobs, wishes);
  await runJobs(cache, [...jobs, ...Object.values(shared)]);

  mkdirSync(folder, { recursive: true });
  for (const [name, job] of Object.entries(shared)) writeFileSync(join(folder, name), read(job));
  const distinct = new Map(jobs.map((job) => [job.join(), job]));
  const names = new Map([...distinct].map(([key, job]) => [key, store(folder, job[0], read(job))]));
  for (const [index, language] of languages.entries()) {
    const listings = JSON.stringify(plans[index], (_, job) => (Array.isArray(job) ? names.get(job.join()) : job));
    writeFileSync(join(folder, `language-${language}`), listings);
  }
}

/**
 * Many locales have equal tables, so each is named by its content.
 * @param {string} folder @param {string} kind @param {Buffer} content
 */
function store(folder, kind, content) {
  if (content.length === 0) return undefined;
  const name = `${kind}-${createHash("sha256").update(content).digest("hex").slice(0, 12)}`;
  writeFileSync(join(folder, name), content);
  return name;
}
