// The bundle's entry. What is imported here is evaluated before the snapshot; `main` runs after it.

import "./globals/process";
import "executa:globals";
import "./preload";

import { finishProgram, runProgram } from "./loader/program";
import { isAlive, runLoop } from "./loop";
import { runTask } from "./loop/tasks";
import process from "./modules/process";
import { memory } from "./native/memory";
import { start } from "./start";

memory.collect();

export function main(): void {
  runTask(() => (start(), runProgram()), undefined);
  do {
    runLoop();
    runTask(() => process.emit("beforeExit", Number(process.exitCode ?? 0)), undefined);
  } while (isAlive());
  runTask(() => (finishProgram(), process.exit()), undefined);
}
