// Time and memory, as far as an instance can know them.

import { memory } from "../native/memory";
import { system } from "../native/system";
import { refuse } from "../refusals";

const NANOSECONDS = 1e9;

function hrtime([seconds, nanoseconds]: [number, number] = [0, 0]): [number, number] {
  const since = system.nanoseconds() - seconds * NANOSECONDS - nanoseconds;
  const whole = Math.floor(since / NANOSECONDS);
  return [whole, since - whole * NANOSECONDS];
}
hrtime.bigint = () => BigInt(system.nanoseconds());

/** Buffers are in the one heap too. */
function memoryUsage(): NodeJS.MemoryUsage {
  const total = memory.totalBytes();
  return { rss: total, heapTotal: total, heapUsed: memory.usedBytes(), external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = memory.totalBytes;

export const usage = {
  hrtime,
  memoryUsage,
  uptime: () => system.nanoseconds() / NANOSECONDS,
  constrainedMemory: () => 0,

  /** The time since the start, as WASI has no clock of the processor's. */
  cpuUsage(earlier?: NodeJS.CpuUsage): NodeJS.CpuUsage {
    return { user: Math.floor(system.nanoseconds() / 1000) - (earlier?.user ?? 0), system: 0 };
  },

  resourceUsage(): never {
    throw refuse("process.resourceUsage");
  },
};
