// Starts the program's first file.

import { exiting } from "../process/exit";
import { uncaught } from "../process/failures";
import { io } from "../native/io";
import { isEsModule } from "./code";
import { Module } from "./commonjs";
import { runEsModule } from "./es-modules";
import { openImage, pathOf } from "./image";
import { keepLastMatch } from "./last-match";

const STATUS_UNSETTLED = 13;

let isAwaiting = false;

export function runProgram(): void {
  const image = openImage();
  const [entry, preload] = [pathOf(image.entry), image.preload.map(pathOf)];
  process.argv.push(entry, ...image.arguments);
  if (image.readsLastMatch) keepLastMatch();
  if ([...preload, entry].some(isEsModule)) {
    runAsModules(preload, entry).catch((error) => uncaught(error, "unhandledRejection"));
  } else {
    for (const path of preload) Module._load(path);
    Module._load(entry, null, true);
  }
}

async function runAsModules(preload: string[], entry: string): Promise<void> {
  isAwaiting = true;
  try {
    // Node runs an ES module from a promise job, so the jobs that it queues precede its ticks.
    await undefined;
    for (const path of preload) await runEsModule(path);
    if (isEsModule(entry)) await runEsModule(entry);
    else Module._load(entry, null, true);
  } finally {
    isAwaiting = false;
  }
}

/** Call this when nothing is left to run. */
export function finishProgram(): void {
  if (!isAwaiting || exiting.exitCode !== undefined) return;
  io.writeStandard(2, "Warning: Detected unsettled top-level await\n");
  exiting.exitCode = STATUS_UNSETTLED;
}
